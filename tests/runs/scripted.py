"""A `Worker` that follows a script, for tests of the flow that start no model's program."""

import collections
from dataclasses import dataclass, field

from cody.app.client.facade import Client
from cody.testing import sample
from cody.workers.known import WORKERS
from cody.workers.protocol import Abilities, Answer, CutShort, Turn
from tests.runs.scenario import MENDED, TESTS
from tests.workspace.trees import edit


@dataclass(frozen=True)
class Move:
    """One turn: its edits, as `trees.edit` takes them, and how it ends."""

    edits: dict = field(default_factory=dict)
    answer: dict = field(default_factory=lambda: {"summary": "Done."})
    cut: str | None = None  # a stop reason


MENDS = Move({"cart.py": MENDED})
APPROVES = Move(answer={"summary": "Read it.", "verdict": "apply"})
REJECTS = Move(answer={"summary": "cart.py:3 does not round.", "verdict": "do_not_apply"})


class ScriptedWorker:
    abilities = Abilities(metered=True, steerable=False, proves_reads=True)

    def __init__(self):
        self.moves = collections.deque()
        self.briefs = []

    def can_resume(self, private, conversation):
        return True

    def turn(self, brief, place, supervision):
        self.briefs.append(brief)
        supervision.on_conversation(brief.resume or f"conversation {len(self.briefs)}")
        move = self.moves.popleft()
        edit(place.copy, move.edits)
        if move.cut:
            return Turn(cut=CutShort(move.cut, f"Cut short: {move.cut}."))
        return Turn(Answer(**move.answer))


class Desk:
    """A user with the sample repository. Only the worker is scripted; all else is real."""

    def __init__(self, user, monkeypatch):
        self.user, self.worker = user, ScriptedWorker()
        monkeypatch.setitem(WORKERS, "claude", lambda config: self.worker)
        user.configure()
        self.repo = user.repo(sample.FILES)
        self.client = Client(self.repo, folders=user.folders)

    def script(self, *moves):
        self.worker.moves.extend(moves)

    def run(self, *moves, **options):
        """The finished run, which must have used up the script."""
        self.script(*moves)
        run = self.client.run(sample.TASK, **{"test": TESTS, **options})
        assert not self.worker.moves, run.record.progress.reason
        return run

    def close(self):
        self.client.close()
