"""The verbs as `cody --help` lists them. It loads none of them, which would be slow."""

DAILY = {
    "run": "Hand a task to a worker, and get a patch with a verdict.",
    "queue": "Write down a backlog, and work through it within a total.",
    "ui": "Decide on the patches, on a page in your browser.",
    "land": "Test patches together, and write those that pass.",
    "undo": "Take a patch or a landing back.",
    "status": "See the balance, and what waits for you.",
}
GROUPS = {
    "Getting started": "demo setup init trust doctor docs",
    "Following runs": "runs show log wait questions answer steer cancel",
    "One patch": "diff check review revise rebase prepare apply pr discard",
    "Other work": "ask plan lessons",
    "Credit": "ledger dashboard recover off on notify",
    "Rules and guards": "explain rules guard gauntlet",
    "Upkeep": "config key install completion clean",
}
