"""Where cody keeps things."""

from __future__ import annotations

import os

STATE_VARIABLE = "CODY_AGENT_STATE"
PACKAGE = os.path.abspath(os.path.join(__file__, "..", "..", ".."))


class Folders:
    """The user's config and state folders, and the files in them that several packages share."""

    def __init__(self, config: str, state: str) -> None:
        self.config = config
        self.state = state
        self.config_file = os.path.join(config, "config.toml")
        self.ledger = os.path.join(state, "ledger.db")
        self.snapshot = os.path.join(state, "snapshot.json")
        self.off_switch = os.path.join(state, "off")  # `cody off`, while the config does not load
        self.queue_lock = os.path.join(state, "locks", "queue.lock")
        self.runs = os.path.join(state, "runs")
        self.repositories = os.path.join(state, "repositories")
        self.journals = os.path.join(state, "journals")
        self.rollbacks = os.path.join(state, "resolving")  # runs as they were before a resolve
        self.at_work = os.path.join(state, "at-work")  # a mark for each folder where commands run

    def run(self, run_id: str) -> str:
        return os.path.join(self.runs, run_id)

    def run_lock(self, run_id: str) -> str:
        """Held by the run's supervisor, so that the OS says whether it lives."""
        return os.path.join(self.state, "locks", run_id + ".lock")


def relocated_folders() -> Folders | None:
    """The single folder that `CODY_AGENT_STATE` names, if it is set."""
    folder = os.environ.get(STATE_VARIABLE)
    if not folder:
        return None
    folder = os.path.realpath(os.path.expanduser(folder))
    return Folders(folder, folder)


def user_folders() -> Folders:
    if folders := relocated_folders():
        return folders
    import platformdirs

    return Folders(
        os.path.realpath(platformdirs.user_config_dir("cody", appauthor=False)),
        os.path.realpath(platformdirs.user_state_dir("cody", appauthor=False)),
    )


def shipped(name: str) -> str:
    """`agents` or `docs`: inside the package in a wheel, beside `lib` in a checkout."""
    packaged = os.path.join(PACKAGE, "data", name)
    if os.path.isdir(packaged):
        return packaged
    return os.path.join(os.path.dirname(os.path.dirname(PACKAGE)), name)
