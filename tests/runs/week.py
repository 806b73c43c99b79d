"""A user's week, drawn from a seed: runs, reviews, edits, git, landings, pull requests and kills.

The real `claude`, `codex` and `gh` do the work. After each step, cody's promises are checked.
"""

import contextlib
import json
import os
import random
from collections import Counter
from pathlib import Path

import cody
from cody.base.core.faults import MARK
from cody.base.core.money import USD
from tests.forge.github import scripted_github
from tests.runs.scenario import WHICH, billed, tool
from tests.support import KEY, bash, done, tree_bytes, write_files
from tests.workers import codex
from tests.workspace.trees import POEM, files

FILES = ("a.txt", "b.txt", "c.txt")
# Each of the two words passes alone, so patches can clash in the tests as well as in their lines.
TEST = "! grep -qs BROKEN *.txt && ! (grep -qs LEFT *.txt && grep -qs RIGHT *.txt)"
WORDS = ("fine",) * 5 + ("LEFT", "RIGHT", "BROKEN")
KILL_POINTS = {
    "run": ("leg.held", "copy.listed", "leg.worker_ended", "leg.recorded", "copy.dropping"),
    "review": ("leg.worker_ended", "review.given"),
    "pr": ("pr.pushed", "pr.opened"),
    "rebase": ("rebase.merged", "rebase.swapping", "rebase.swapped"),
    "land": ("land.tested", "apply.journal_written", "apply.file_written", "apply.recorded"),
    "undo": ("apply.journal_written", "apply.file_written", "apply.recorded"),
}
STEPS = {"run": 6, "edit": 2, "git": 1, "land": 3, "apply": 2, "undo": 2, "follow": 4, "kill": 4}
STEPS |= {"review": 2, "pr": 2, "codex": 1, "night": 1, "lesson": 1}
FLOOR, BUDGET = 100, 1


class Week:
    def __init__(self, scenario, client, codex_server, seed):
        self.scenario, self.client, self.dice = scenario, client, random.Random(seed)
        self.repo, self.codex_server = scenario.repo, codex_server
        self.landed = []  # for each apply or landing that stands: the tree before it, and after
        self.outcomes = Counter()

    def step(self):
        (name,) = self.dice.choices([*STEPS], [*STEPS.values()])
        before, applied = tree_bytes(self.repo), self._applied()
        tree = files(self.repo)
        self.scenario.turns.clear()
        self.codex_server.script.clear()
        self.has_pushed = name == "pr"
        try:
            getattr(self, name)()
            self.outcomes[name] += 1
        except cody.CodyError as refusal:
            assert refusal.exit_code in (2, 7, 9) and refusal.code != "system", refusal
            self.outcomes[f"{name} refused"] += 1
        now = self._applied()
        if now > applied:
            self.landed.append((tree, files(self.repo)))
        elif now < applied:
            self._check_undo(tree)
        elif self.has_pushed:  # which adds objects and the remote's refs to .git
            assert files(self.repo) == tree, f"{name} changed the project"
        elif name not in ("edit", "git"):
            assert tree_bytes(self.repo) == before, f"{name} changed the project"
        self._check_promises()

    def run(self):
        self._script()
        self.client.run("A task", test=TEST, budget=BUDGET)

    def codex(self):
        self._script()
        self.client.run("A task", test=TEST, worker="codex")

    def night(self):
        self._script()
        self._script_verdict()
        self.client.queue_add("A task", test=TEST, budget=BUDGET)
        self.client.queue_run(jobs=1, total=BUDGET)

    def review(self):
        self._script_verdict()
        self.client.review(self._any_run().run_id, budget=BUDGET)

    def pr(self):
        self.client.pr([self._any_run().run_id])

    def lesson(self):
        self.client.add_lesson(f"Keep line {self.dice.random()} short.")

    def edit(self):
        file, line = self.repo / self.dice.choice(FILES), self.dice.randrange(20)
        lines = file.read_text().split("\n")
        lines[line] = f"mine {self.dice.random()}"
        file.write_text("\n".join(lines))

    def git(self):
        line = self.dice.choice(
            ["commit -qam Work", "stash -q", "checkout -q .", "checkout -qB other"]
        )
        self.scenario.user.run("git", *line.split(), cwd=self.repo, expect=None)

    def land(self):
        if self.client.land(proven=self.dice.random() < 0.3).landed:
            self.scenario.user.run("sh", "-c", TEST, cwd=self.repo)

    def apply(self):
        run = self._any_run()
        self.client.apply(run.run_id, patch_hash=run.patch_hash)

    def undo(self):
        self.client.undo()

    def follow(self):
        """Take one of the actions that a run offers. Only the user's files can be in its way."""
        run = self._any_run()
        action = self.dice.choice([it for it in run.actions if it != "undo"] or ["show"])
        self._script()
        more = {"revise": {"text": "Again", "budget": BUDGET}, "answer": {"text": "down"}}
        try:
            getattr(self.client, action)(run.run_id, **more.get(action, {}))
        except cody.CodyError as refusal:
            assert action in ("apply", "rebase") and refusal.exit_code == 7, (action, refusal)
            raise

    def kill(self):
        verb = self.dice.choice([*KILL_POINTS])
        words = {"run": ["A task", "--test", TEST, "--budget", BUDGET], "land": ["--all"]}
        words["pr"], self.has_pushed = ["last"], verb == "pr"
        if verb == "review":
            self._script_verdict()
        else:
            self._script()
        (self.scenario.user.state / MARK).unlink(missing_ok=True)
        fault = {"CODY_FAULT": f"{self.dice.choice(KILL_POINTS[verb])} kill 1"}
        ended = self.scenario.cody(verb, *words.get(verb, []), env=fault, expect=None)
        assert ended.returncode != 70, ended.stderr

    def _script(self):
        dice = self.dice
        change = f"{dice.randint(1, 20)}s/.*/{dice.choice(WORDS)} {dice.random()}/"
        asked = [WHICH] if dice.random() < 0.15 else []
        line = f"sed -i '{change}' {dice.choice(FILES)}"
        self.scenario.script(bash(line), done("Done.", asked))
        self.codex_server.script += [codex.shell(line), codex.answer()]

    def _script_verdict(self):
        verdict = self.dice.choice(["apply", "apply", "do_not_apply"])
        self.scenario.script(tool("StructuredOutput", summary="Read it.", verdict=verdict))

    def _runs(self):
        return self.client.runs(limit=0).runs

    def _any_run(self):
        return self.dice.choice([it for it in self._runs() if it.actions] or [self.client.show()])

    def _applied(self):
        return {run.run_id for run in self._runs() if run.status == "applied"}

    def _check_undo(self, tree):
        """The files that the landing wrote are as before it, and all others are untouched."""
        before, after = self.landed.pop()
        wanted = {
            name: (tree if it == after[name] else before)[name] for name, it in before.items()
        }
        assert files(self.repo) == wanted

    def _check_promises(self):
        scenario, runs = self.scenario, self._runs()
        spent = scenario.spent()
        assert billed(scenario.api) <= spent <= (200 - FLOOR) * USD
        snapshot = json.loads(Path(scenario.user.folders.snapshot).read_bytes())
        assert snapshot["standing"]["balance"] == 200 * USD - spent
        # In another process: closing the ledger's file in this one would drop SQLite's locks.
        holders = scenario.user.run("grep", "-rlF", KEY, scenario.user.home).stdout.splitlines()
        assert [Path(it).name for it in holders] == ["secrets.env"]
        for run in runs:
            assert run.cost_usd <= run.budget_usd and run.status != "running"
            assert run.actions or run.status == "discarded", run
            assert run.next or not run.patch or run.status == "discarded", run
            if run.can_apply:
                evidence = run.record.evidence_of("tests")
                assert (evidence.passed, evidence.patch_hash) == (True, run.patch_hash)
                assert not any("BROKEN" in it for it in self._added_lines(run))

    def _added_lines(self, run):
        return [it for it in self.client.diff(run.run_id).diff.split("\n") if it.startswith("+")]


def live(scenario, seed, steps):
    """Returns how often each step was taken or refused."""
    scenario.configure("[worker]\nfix_rounds = 0")
    write_files(scenario.repo, dict.fromkeys(FILES, POEM))
    for line in ("add -A", "commit -qm Poems"):
        scenario.user.git(scenario.repo, *line.split())
    with (
        scripted_github(scenario.user) as github,
        codex.installed_codex(scenario.user, scenario.repo) as codex_server,
        contextlib.closing(cody.Client(scenario.repo, folders=scenario.user.folders)) as client,
    ):
        os.environ.update(scenario.user.env)
        github.host("acme/shop", scenario.repo)
        client.anchor(200)  # the first change writes the first snapshot
        week = Week(scenario, client, codex_server, seed)
        for _ in range(steps):
            week.step()
    return week.outcomes
