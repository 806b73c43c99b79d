"""A pull request's title and body. The user's and the workers' words stay text in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from cody.base.core.money import fine_usd
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.store.records import Run
from cody.proof.verdict import judgement_of

TEMPLATE = re.compile(r"(\.github/|docs/)?pull_request_template(\.md|\.txt)?", re.IGNORECASE)
OWN_LIMIT = 40_000  # characters; GitHub takes 65,536 for the whole body
_OPENS, _CLOSES = "<!-- cody -->", "<!-- /cody -->"
_OWN_PART = re.compile(f"(?ms)^{_OPENS}\r?$.*^{_CLOSES}")
_DESCRIPTION = re.compile(
    r"(?im)^#+ .*(descri|summary|what|change|overview|설명|요약|변경|개요|내용).*\n"
)
_ISSUE = re.compile(r"https?://[\w.:-]+/(?:api/v3/)?(?:repos/)?([\w.-]+/[\w.-]+)/issues/(\d+)")
_CLOSING_WORD = re.compile(
    r"(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?=\S*(#|/issues/)\d)"
)


def title_of(run: Run) -> str:
    """It becomes a commit's title, in which "fixes #3" would close that issue."""
    title = run.progress.commit_title or run.terms.title or run.id
    return one_line(_CLOSING_WORD.sub(r"\1 issue ", printable(mask(title))), 72)


def title_of_all(runs: Sequence[Run]) -> str:
    return f"{title_of(runs[0])}, and {len(runs) - 1} more" if runs[1:] else title_of(runs[0])


def body_with(runs: Sequence[Run], facts: Mapping[str, tuple[str, str]], earlier: str) -> str:
    """cody's part, inside the template or the earlier body. `facts` has tasks and starts."""
    share = OWN_LIMIT // len(runs) // 3
    sections = ("\n\n".join(_section(run, *facts[run.id], share)) for run in runs)
    own = mask("\n\n".join([_OPENS, *sections, _CLOSES]))
    if _OWN_PART.search(earlier):
        return _OWN_PART.sub(lambda _: own, earlier)
    heading = _DESCRIPTION.search(earlier)
    at = heading.end() if heading else 0
    return f"{earlier[:at]}\n{own}\n\n{earlier[at:]}".strip()


def _section(run: Run, task: str, start: str, limit: int) -> Iterator[str]:
    judgement = judgement_of(run)
    if issue := _ISSUE.fullmatch(run.terms.issue):
        yield f"Closes {issue[1]}#{issue[2]}"
    yield "**Task**"
    yield _as_text(task, limit)
    if run.progress.summary.strip():
        yield "**The worker's summary**"
        yield _as_text(run.progress.summary, limit)
    yield f"**Verdict: {judgement.verdict if judgement else 'none'}**"
    yield _as_text("\n".join(_evidence(run, start)), limit)
    author = run.terms.model or "a model"
    yield f"Written by {author} in cody run `{run.id}`, for {fine_usd(run.cost)}."


def _evidence(run: Run, start: str) -> Iterator[str]:
    judgement = judgement_of(run)
    yield from (reason.message for reason in (judgement.reasons if judgement else ()))
    for changed in run.expectations:
        yield f"{changed.test} is {changed.how}:"
        yield from (f"  - {line}" for line in changed.before)
        yield from (f"  + {line}" for line in changed.after)
    if run.terms.test:
        yield f"`{run.terms.test}` ran on the author's working tree at commit {start[:12]}."


def _as_text(text: str, limit: int) -> str:
    """A code block, in which GitHub follows no mention, link or closing word."""
    text = printable(mask(text)).strip()
    text = text if len(text) <= limit else text[:limit] + "…"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}text\n{text}\n{fence}"
