"""A pull request's unresolved comments and failing checks, as a message for the worker."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cody.base.store.records import PullRequest
from cody.forge.github import Repository

LONGEST_PART = 4_000  # characters of one comment or check
MOST_PARTS = 200
_FAILED = ("failure", "timed_out", "error")
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 50, after: $endCursor) {
      nodes { isResolved path line comments(first: 100) { nodes { body author { login } } } }
      pageInfo { hasNextPage endCursor }
    }
  } }
}"""


class Feedback(NamedTuple):
    text: str  # empty if there is nothing to mend
    strangers: list[str]  # whose words were left out


def feedback_on(repository: Repository, pull: PullRequest, *, from_anyone: bool) -> Feedback:
    strangers = []

    @functools.cache
    def counts(login: str) -> bool:
        if from_anyone or (login and repository.may_write(login)):
            return True
        strangers.append(login or "ghost")
        return False

    head = repository.get(f"pulls/{pull.number}")["head"]["sha"]
    parts = [
        *_threads(repository, pull, counts),
        *_requested_changes(repository, pull, counts),
        *_failed_checks(repository, head),
    ]
    return Feedback("\n\n".join(part[:LONGEST_PART] for part in parts[:MOST_PARTS]), strangers)


def _login(person: Any) -> str:
    """Empty for an account that was deleted."""
    return str((person or {}).get("login", ""))


def _threads(
    repository: Repository, pull: PullRequest, counts: Callable[[str], bool]
) -> Iterator[str]:
    owner, name = repository.name.split("/")
    variables = ["-f", f"owner={owner}", "-f", f"name={name}", "-F", f"number={pull.number}"]
    nodes = ".data.repository.pullRequest.reviewThreads.nodes[]"
    for thread in repository.query(_THREADS, *variables, "--paginate", "--jq", nodes):
        comments = [] if thread["isResolved"] else thread["comments"]["nodes"]
        said = [
            f"{_login(it['author'])}: {it['body']}"
            for it in comments
            if counts(_login(it["author"]))
        ]
        if said:
            place = f"{thread['path']}, line {thread['line']}" if thread["line"] else thread["path"]
            yield "\n".join([f"In the pull request, on {place}:", *said])


def _requested_changes(
    repository: Repository, pull: PullRequest, counts: Callable[[str], bool]
) -> Iterator[str]:
    """Of each person, only the latest verdict stands."""
    reviews = repository.every(f"pulls/{pull.number}/reviews?per_page=100")
    decisive = ("CHANGES_REQUESTED", "APPROVED", "DISMISSED")
    latest = {_login(it["user"]): it for it in reviews if it["state"] in decisive}
    for login, review in latest.items():
        if review["state"] == "CHANGES_REQUESTED" and review["body"] and counts(login):
            yield f"{login} asks for changes:\n{review['body']}"


def _failed_checks(repository: Repository, commit: str) -> Iterator[str]:
    for check in repository.every(f"commits/{commit}/check-runs?per_page=100", "check_runs"):
        if check["conclusion"] in _FAILED:
            output = check["output"]
            lines = [output.get(name) for name in ("title", "summary", "text")]
            if output.get("annotations_count"):
                notes = repository.get(f"check-runs/{check['id']}/annotations")
                lines += (f"{it['path']}:{it['start_line']}: {it['message']}" for it in notes)
            yield "\n".join([f"The check {check['name']} fails.", *filter(None, lines)])
    for status in repository.every(f"commits/{commit}/status?per_page=100", "statuses"):
        if status["state"] in _FAILED:
            yield f"The check {status['context']} fails.\n{status['description'] or ''}"
