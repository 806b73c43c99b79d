"""A made-up user, with a home, a state folder and repositories of their own."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from cody.base.core.paths import Folders
from cody.confine.backends import usual_backends
from cody.confine.probe import why_it_fails
from cody.testing.api import Turn
from tests.forking import can_fork, forked_cody

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
KEY = "sk-ant-" + "api03-made-up-credit-key-0123456789abcdefghij"
SESSION_KEY = "sk-ant-" + "made-up-session-key-0123456789abcdefghij"
_PYENV = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
_OLD_PYTHONS = [*_PYENV.glob("versions/3.9*/bin/python"), *TOOLS.glob("python3.9/bin/python")]
OLD_PYTHON = next(iter(_OLD_PYTHONS), None) or shutil.which("python3.9")
NOWHERE = "http://127.0.0.1:9"
CODY = [sys.executable, "-I", "-m", "cody"]
NOT_SUPPORTED = 50  # a Windows error code
EXE = ".exe" if sys.platform == "win32" else ""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, paths or tools")


def require(present, reason):
    """Skip a test whose tool is missing. CI installs every tool, so there it fails instead."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@functools.cache
def _why_it_fails(backend):
    with tempfile.TemporaryDirectory() as folder:
        return why_it_fails(backend, Path(folder))


def require_sandbox(backend=None):
    """That back end, or else this platform's first. Returns its name."""
    backend = backend or usual_backends()[0]
    require(not _why_it_fails(backend), _why_it_fails(backend))
    return backend


def require_sh():
    require(shutil.which("sh"), "git needs sh for this, and there is none")


@contextlib.contextmanager
def junctions_required():
    """Skip where Windows answers a junction with "not supported", as Wine does."""
    try:
        yield
    except Exception as error:
        codes = [getattr(it, "winerror", None) for it in (error, error.__context__)]
        require(NOT_SUPPORTED not in codes, "Wine has no junctions")
        raise


def pinned_claude():
    found = sorted(TOOLS.glob("node_modules/@anthropic-ai/claude-code-*/claude" + EXE))
    require(found, "the pinned claude is missing; run `python3 tests/run.py`")
    return found[0]


def old_python():
    require(OLD_PYTHON, "Python 3.9 is missing")
    return OLD_PYTHON


def until(condition, seconds=60):
    """Wait for something that another process does, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def tree_bytes(folder):
    """Every file and link below `folder`, `.git` included."""
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def bash(command, **usage):
    return Turn(tools=[("Bash", {"command": command})], **usage)


def done(summary="Done.", questions=(), **usage):
    answer = {"summary": summary, "questions": list(questions)}
    return Turn(tools=[("StructuredOutput", answer)], **usage)


def tool_results(request_body):
    """The text of each tool result that a request carries back to the model."""
    return [
        block["content"] if isinstance(block["content"], str) else json.dumps(block["content"])
        for message in request_body["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "tool_result"
    ]


class User:
    """Every process that a test starts gets `env`, which is built from nothing."""

    forks = False  # the benchmarks time real starts

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home 집"
        self.state = self.home / "cody state"
        self.state.mkdir(parents=True)
        self.folders = Folders(str(self.state), str(self.state))
        claude = [path.parent for path in TOOLS.glob("node_modules/@anthropic-ai/claude-code-*/*")]
        git = shutil.which("git")
        path = [Path(sys.executable).parent, *claude[:1], *([Path(git).parent] if git else [])]
        self.env = {
            "PATH": os.pathsep.join([*map(str, path), "/usr/local/bin", os.defpath]),
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "LANG": "C.UTF-8",
            "CODY_AGENT_STATE": str(self.state),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ANTHROPIC_BASE_URL": NOWHERE,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
            **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
            **{name: os.environ[name] for name in ("SYSTEMROOT", "PATHEXT") if name in os.environ},
        }

    def configure(self, url=NOWHERE, credit="grant_usd = 200", more="", top=""):
        """Write the key and a config. `credit` is the body of that table; `more` has others."""
        config = f'{top}\n[api]\nbase_url = "{url}"\n[credit]\n{credit}\n{more}\n'
        key = f"ANTHROPIC_CREDIT_API_KEY={KEY}\n"
        write_files(self.state, {"config.toml": config, "secrets.env": key})
        (self.state / "secrets.env").chmod(0o600)

    def run(self, *command, cwd=None, input="", env=None, expect=0, timeout=240):
        """Run a program to its end. `expect=None` takes any exit code."""
        words, env = [str(word) for word in command], {**self.env, **(env or {})}
        options = {"cwd": cwd or self.home, "env": env, "input": input, "timeout": timeout}
        options |= {"encoding": "utf-8", "errors": "replace"}
        if self.forks and words[: len(CODY)] == CODY and can_fork(env):
            finished = forked_cody(words[len(CODY) :], **options)
        else:
            finished = subprocess.run(words, capture_output=True, **options)
        assert expect in (None, finished.returncode), finished.stdout + finished.stderr
        return finished

    def cody(self, *arguments, **options):
        return self.run(*CODY, *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.cody(*arguments, "--json", **options).stdout)

    def git(self, repo, *arguments):
        require(shutil.which("git"), "git is missing")
        return self.run("git", *arguments, cwd=repo).stdout

    def repo(self, files, name="my 저장소", commit=True):
        repo = self.folder / name
        repo.mkdir()
        write_files(repo, files)
        self.git(repo, "init", "-q", "-b", "main")
        if commit:
            self.git(repo, "add", "-A")
            self.git(repo, "commit", "-q", "--allow-empty", "-m", "Start")
        return repo
