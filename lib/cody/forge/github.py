"""Every call of `gh`. cody has no token of its own."""

from __future__ import annotations

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cody.base.core.errors import CodyError
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import msg
from cody.confine.programs import find_program
from cody.confine.variables import inherited, without_secrets
from cody.workspace.git.remotes import GITHUB_LOGINS

PATIENCE = 120  # seconds
_WRITERS = ("admin", "maintain", "write")
# What gh says, and the error code and message for it.
_KNOWN_FAILURES = {
    "no_remote": re.compile(r"no git remotes|none of the git remotes|not a git repository"),
    "no_login": re.compile(r"gh auth login|GH_TOKEN|HTTP 401"),
    "rate_limit": re.compile(r"(?i)rate limit|HTTP 429"),
    "no_drafts": re.compile(r"Draft pull requests are not supported"),
}


@dataclass(frozen=True)
class Repository:
    """One on GitHub, as `gh` reaches it from the project's folder."""

    root: Path
    host: str
    name: str  # "owner/name"
    patience: float = PATIENCE

    def get(self, path: str) -> Any:
        return self._api(f"repos/{self.name}/{path}".rstrip("/"))[0]

    def every(self, path: str, field: str = "") -> list[Any]:
        """The items of all pages. `field` names their list, where a page is an object."""
        return self._api(f"repos/{self.name}/{path}", "--paginate", "--jq", f".{field}[]")

    def send(self, method: str, path: str, **fields: object) -> Any:
        options = ("--method", method, "--input", "-")
        return self._api(f"repos/{self.name}/{path}", *options, feed=json.dumps(fields))[0]

    def query(self, text: str, *options: str) -> list[Any]:
        return self._api("graphql", "--raw-field", f"query={text}", *options)

    def may_write(self, login: str) -> bool:
        try:
            return self.get(f"collaborators/{login}/permission")["permission"] in _WRITERS
        except CodyError as error:
            if re.search(r"HTTP 40[34]", str(error)):  # no such person, or not ours to know
                return False
            raise

    def _api(self, *words: str, feed: str = "") -> list[Any]:
        if "--jq" not in words:
            words = (*words, "--jq", ".")  # so that each value takes one line
        return _gh(
            self.root, "api", "--hostname", self.host, *words, feed=feed, patience=self.patience
        )


def repository_for(root: Path) -> Repository:
    """The one that `gh pr create` would choose here."""
    (found,) = _gh(root, "repo", "view", "--json", "url,nameWithOwner", "--jq", ".")
    return Repository(root, urlsplit(found["url"]).netloc, found["nameWithOwner"])


def _gh(root: Path, *words: str, feed: str = "", patience: float = PATIENCE) -> list[Any]:
    if not (program := find_program("gh")):
        raise CodyError(msg("forge.no_gh"), code="no_gh")
    env = without_secrets() | inherited(GITHUB_LOGINS)
    env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
    env = {name: it for name, it in env.items() if name not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
    try:
        done = subprocess.run(
            [program, *words],
            cwd=root,
            env=env,
            input=feed.encode(),
            capture_output=True,
            timeout=patience,
        )
    except subprocess.TimeoutExpired:
        raise CodyError(msg("forge.silent", seconds=patience), code="github_failed") from None
    if done.returncode:
        raise _failure((done.stderr + done.stdout[:2_000]).decode(errors="replace"))
    return [json.loads(line) for line in done.stdout.splitlines() if line.strip()]


def _failure(said: str) -> CodyError:
    for code, pattern in _KNOWN_FAILURES.items():
        if pattern.search(said):
            return CodyError(msg(f"forge.{code}"), code=code)
    reason = one_line(printable(mask(said)), 300)
    return CodyError(msg("forge.failed", reason=reason), code="github_failed")
