"""Kills in a proof, a review, a locking, a Codex run and `pr`. Also for `benchmarks.faults`."""

from cody.base.core.money import USD
from cody.testing.api import Turn
from tests.environment.registry import using
from tests.points import kill_in
from tests.runs.faults import left_by_kill
from tests.runs.scenario import MEND, MENDED, TESTS, tool, write
from tests.support import done, tree_bytes
from tests.workers import codex

# With how often each is reached. The tests run twice on the failing start, then on three trees.
PROOF_POINTS = {"tests.set_aside": 5, "proof.made": 1}
REVIEW_POINTS = {"leg.worker_ended": 1, "review.given": 1}
LOCK_POINTS = {"lock.made": 1}
CODEX_POINTS = {"leg.worker_ended": 1, "proof.made": 1, "leg.recorded": 1}
PR_POINTS = {"pr.pushed": 1, "pr.opened": 1}
NEW_TEST = """\
import unittest

from cart import total


class Free(unittest.TestCase):
    def test_free(self):
        self.assertEqual(total([5], 100), 0)
"""


def _kill_a_run(scenario, point, visit, *flags):
    """Returns the run as it was left, or None if it had no copy yet."""
    before, known = tree_bytes(scenario.repo), scenario.json("runs")["count"]
    kill_in(scenario.user, scenario.repo, point, visit, "run", "a task", *flags)
    status = left_by_kill(scenario, before, known)
    scenario.turns.clear()
    run = scenario.json("show", expect=None) if status else {}
    assert not run.get("can_apply") or run["status"] == "ready", run
    return run if "revise" in run.get("actions", ()) else None


def kill_in_a_proof(scenario, point, visit=1):
    """No tree that was laid out for a test is taken for the patch, and a revision proves it."""
    scenario.script(MEND, write("test_free.py", NEW_TEST), done())
    run = _kill_a_run(scenario, point, visit, "--test", TESTS)
    wanted = ["cart.py", "test_free.py"] if run["cost_usd"] else []
    assert (run["status"], run["files"]) == ("orphan", wanted), run
    if not wanted:
        return "before the worker"
    scenario.script(done())
    revised = scenario.json("revise", run["run_id"], "Go on")
    assert (revised["proof"]["verdict"], revised["files"]) == ("proven", wanted)
    return "proven by a revision"


def kill_in_a_review(scenario, shop, point, visit=1):
    """A rejection is kept or is asked for again. The patch stays, and no approval is made up."""
    rejection = Turn(tools=[("StructuredOutput", {"summary": "No.", "verdict": "do_not_apply"})])
    terms = {"tier": "L2", "model": "claude-sonnet-5-6", "effort": "high", "budget": 5 * USD}
    name = shop.finish({"cart.py": MENDED}, test=TESTS, timeout=60, **terms)
    before, known = tree_bytes(scenario.repo), scenario.json("runs")["count"]
    scenario.script(rejection)
    kill_in(scenario.user, scenario.repo, point, visit, "review", name)
    left_by_kill(scenario, before, known)
    scenario.turns.clear()
    run = shop.client.show(name)
    assert run.files == ["cart.py"] and not run.review_passed
    if run.review_passed is None:
        scenario.script(rejection)
        scenario.cody("review", name, expect=7)
    assert not shop.client.check(name).ok
    return "asked again" if run.review_passed is None else "kept"


def kill_in_a_locking(scenario, point, visit=1):
    """The patch holds nothing that npm left behind, and a revision locks the package."""
    files = using("double", 2)
    read = tool("Read", file_path="package.json")
    scenario.script(read, *(write(*it) for it in files.items()), done())
    run = _kill_a_run(scenario, point, visit, "--test", "node --test")
    assert run["files"] == sorted(files), run
    scenario.script(done())
    revised = scenario.json("revise", run["run_id"], "Go on", expect=None)
    assert revised["files"] == sorted([*files, "package-lock.json"]), revised
    assert revised["new_packages"] == ["double 1.0.0", "helper 1.0.0"]
    return "locked by a revision"


def kill_in_a_codex_run(scenario, server, point, visit=1):
    """No process stays, nothing is charged, and a revision ends with the right patch."""
    server.script += [codex.MENDS, codex.answer()]
    run = _kill_a_run(scenario, point, visit, "--worker", "codex", "--test", TESTS)
    server.script.clear()
    if run and run["status"] != "ready":
        server.script += [*([] if run["files"] else [codex.MENDS]), codex.answer()]
        revised = scenario.json("revise", run["run_id"], "Go on")
        assert (revised["proof"]["verdict"], revised["files"]) == ("proven", ["cart.py"])
    assert scenario.spent() == 0
    return run["status"] if run else "not begun"


def kill_in_a_pull_request(shop, github, point, visit=1):
    """The same command then leaves one pull request, whose branch has one commit."""
    known, text = len(github.pulls), f"{len(github.pulls)}\n"
    name = shop.finish({"new": text})
    kill_in(shop.user, shop.root, point, visit, "pr", name)
    was_opened = len(github.pulls) > known
    made = shop.client.pr([name])
    assert [pull["html_url"] for pull in github.pulls[known:]] == [made.url]
    remote = github.bare(github.pulls[-1]["repository"])
    assert shop.user.git(remote, "rev-list", "--count", f"main..{made.branch}") == "1\n"
    assert shop.user.git(remote, "show", f"{made.branch}:new") == text
    assert shop.user.git(shop.root, "status", "--porcelain") == ""
    return "found again" if was_opened else "opened afterwards"
