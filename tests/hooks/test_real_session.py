"""The installed plugin in the real Claude Code. Only the two models are scripted."""

import os
import sys
from pathlib import Path

from tests.backlog.workers import writer
from tests.hooks.installing import install
from tests.hooks.model import SessionModel, texts
from tests.hooks.picture import save_picture
from tests.hooks.terminal import Terminal
from tests.support import ROOT, SESSION_KEY, bash, done, pinned_claude, posix_only

PICTURE = os.environ.get("SESSION_PICTURE")  # set it to docs/images/session.svg to redraw that
PRICE = "def with_tax(price):\n    return price * 1.1\n"
ROUND = "sed -i.bak 's/price \\* 1.1/round(price * 1.1)/' price.py && rm price.py.bak"
ROUNDED = "def with_tax(price):\n    return round(price * 1.1)\n"
QUESTION = {
    "question": "How should half a won be rounded?",
    "options": ["Half up", "Half to even"],
    "recommended": "Half to even",
}
AGENT = {
    "subagent_type": "cody:worker-sonnet-high",
    "description": "Round prices",
    "prompt": "Round with_tax in price.py to whole won.",
}


@posix_only
def test_from_a_delegation_to_the_applied_patch(user, serve):
    worker = serve(
        [
            done("One decision is open.", [QUESTION], input_tokens=9_000, output_tokens=4_000),
            bash(ROUND, input_tokens=9_000, output_tokens=9_000),
            done("with_tax rounds half to even.", output_tokens=2_000),
            done("The tests pass as they are."),
        ]
    )
    model = SessionModel(
        {
            "waiting for answers": "The worker has a question: type /cody-questions.",
            r"cody run \w+: ready": "The patch is ready (price.py, +1 -1): type /cody-apply.",
            r"cody run \w+: no changes": "The worker found nothing to change.",
            "(?i)applied": "The patch is in your files.",
            "cody wait": "The worker is on it.",
            "Have a worker": ("Agent", AGENT),
            "Undo it": ("Bash", {"command": "cody undo last"}),
            "Thanks": "You are welcome!",
        }
    )
    session = serve(model)
    user.configure(worker.url)
    user.env["PATH"] = user.env["PATH"].removeprefix(str(Path(sys.executable).parent) + os.pathsep)
    install(user)
    repo = user.repo({"price.py": PRICE})
    with Terminal(user, repo, session.url) as terminal:
        terminal.see("API $200.00/$200 · floor $100")
        terminal.type("Have a worker round the prices.")
        terminal.see("cody run --tier L2 --caller gate")
        terminal.see("Do you want to proceed?")
        terminal.press("Enter")
        terminal.see("The worker has a question")
        terminal.see("1 waiting")
        terminal.type("/cody-questions")
        terminal.see("Recommended by the worker")
        terminal.press("Enter")
        terminal.see("The patch is ready")
        assert (repo / "price.py").read_text() == PRICE
        assert "-> Half to even" in str(worker.requests[-1].body["messages"])
        terminal.type("/cody-apply")
        terminal.see("The patch is in your files.")
        assert (repo / "price.py").read_text() == ROUNDED
        balance = f"${user.json('status')['balance_usd']:.2f}"
        terminal.see(f"/ 400,000 tokens) · [API] {balance} / $200 (floor $100 · est.) · today")
        terminal.see(f"API {balance}/$200 · floor $100")
        if PICTURE:
            save_picture(terminal.screen("-e"), PICTURE)

        terminal.type("Thanks.")
        terminal.see("Stop says: [Context]")
        requests = len(model.heard)
        terminal.type("/cody-status")
        terminal.see("cody status")
        assert len(model.heard) == requests
        terminal.type("/context")
        terminal.see("/400k tokens (11%)")
        terminal.see("ctx 11.3%")
        terminal.type("Undo it.")
        terminal.see("`cody undo last` changes your files")
        terminal.press("Escape")
        terminal.see("Interrupted")
        terminal.type("/cody-run fix the failing test")
        terminal.see("The worker found nothing to change.")
        assert (repo / "price.py").read_text() == ROUNDED
    assert sum("cody run " in news and ": ready" in news for news in model.heard) == 1
    assert not (user.state / "hook-errors.log").exists()


@posix_only
def test_from_a_backlog_to_one_landing(user, serve):
    worker, model = serve(writer()), SessionModel({"(?i)landed": "Both are in your files."})
    user.configure(worker.url)
    repo = user.repo({"TODO.md": "- [ ] Write one\n- [ ] Write two\n"})
    user.cody("queue", "add", "--file", "TODO.md", "--test", "true", cwd=repo)
    with Terminal(user, repo, serve(model).url, "--plugin-dir", ROOT) as terminal:
        terminal.see("manual mode on")
        terminal.type("/cody-queue run --total 10")
        terminal.see("changes your files")  # the model took the wake-up's line for an order
        terminal.press("Escape")
        terminal.see("Interrupted")
        assert not user.git(repo, "status", "--short")
        terminal.type("/cody-apply --all")
        terminal.see("Both are in your files.")
    assert user.git(repo, "status", "--short") == "?? one.txt\n?? two.txt\n"
    assert sum("2 tasks for" in news for news in model.heard[:3]) == 1


def test_a_headless_session_waits_and_the_task_arrives_as_typed(user, serve):
    task = '"가격"을 $(touch hacked) `id` 반올림해 줘; it\'s \\n $ARGUMENTS'
    worker = serve([bash(ROUND), done("Rounded.")])
    model = SessionModel({"Rounded.": "It is ready."})
    user.configure(worker.url)
    repo = user.repo({"price.py": PRICE})
    said = user.run(
        *(pinned_claude(), "-p", f"/cody-run --tier L1 {task}", "--plugin-dir", ROOT),
        cwd=repo,
        env={"ANTHROPIC_BASE_URL": serve(model).url, "ANTHROPIC_API_KEY": SESSION_KEY},
    )
    assert said.stdout == "It is ready.\n"
    assert task in "".join(texts(worker.requests[-1].body["messages"][0]["content"]))
    assert user.git(repo, "status", "--short") == ""
    assert user.json("show", "last")["tier"] == "L1"
