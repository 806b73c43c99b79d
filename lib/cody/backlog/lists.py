"""Reading tasks from what users keep them in: a Markdown checklist, or a list of GitHub issues."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.core.text import folded
from cody.base.messages import msg
from cody.base.store.evidence import Record

MOST_TASKS = 1_000
LIST_LIMIT = 20 * MB
_BOX = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s*)?\[(\s*(?:[xX✓✔vV~-]\s*)?)\](?![(\[])\s*(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_TERMS = re.compile(
    r"^[ \t]*cody:((?:[ \t]+\w+[ \t]*=[ \t]*[\w.-]+(?:[ \t]*,[ \t]*[\w.-]+)*)+)[ \t]*(?:\n|$)",
    re.M | re.I,
)
_TERM_NAMES = ("name", "tier", "after")


@dataclass(frozen=True)
class Item:
    """One task to add. With a `key`, it is added to a project only once."""

    text: str
    key: str | None = None
    terms: dict[str, object] = field(default_factory=dict)  # in place of the call's
    name: str | None = None  # by which other items of its list wait for it
    after: list[str] = field(default_factory=list)
    issue: str = ""  # that it came from: its address, or else "#12"


class _Issue(Record):
    number: int
    title: str
    body: str | None = None
    state: str = "open"
    url: str = ""
    html_url: str = ""  # in the REST API's list, whose `url` is the API's own

    @property
    def name(self) -> str:
        return self.html_url or self.url or f"#{self.number}"


def read_items(text: str) -> list[Item]:
    """The open items of a checklist, the open issues of a JSON list, or else the text as one."""
    if re.match(r"\s*\[\s*(\{|\]\s*$)", text):
        items = _issues(text)
    elif (listed := checklist(text)) is not None:
        items = listed
    else:
        items = [Item(text, key=text.strip())]
    if len(items) > MOST_TASKS:
        raise CodyError(msg("queue.too_many", n=len(items), most=MOST_TASKS), code="too_many_tasks")
    return items


def _issues(text: str) -> list[Item]:
    try:
        issues = TypeAdapter(list[_Issue]).validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "JSON"
        raise CodyError(
            msg("queue.bad_issues", place=place, fault=fault["msg"]), code="bad_list"
        ) from None
    return [
        Item(
            f"#{it.number} {it.title}\n\n{it.body or ''}".replace("\r\n", "\n").strip(),
            key=it.name.lower(),
            issue=it.name,
        )
        for it in issues
        if it.state.lower() == "open"
    ]


def checklist(text: str) -> list[Item] | None:
    """Each open item with the text indented below it. None if the text has no checkbox."""
    blocks: list[list[str]] = []
    depth, has_box = None, False  # `depth` is the indentation of the open item being read
    for line, is_markup in _lines(text):
        indent = len(line) - len(line.lstrip())
        if depth is not None and (indent > depth or not line.strip()):
            blocks[-1].append(line)
            continue
        box, depth = _BOX.fullmatch(line) if is_markup else None, None
        has_box |= box is not None
        if box and not box[1].strip():
            depth = indent
            blocks.append([box[2]])
    return [item for item in map(_item, blocks) if item.text] if has_box else None


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is outside code blocks and comments."""
    closer = None
    for line in text.expandtabs(4).split("\n"):
        yield line, closer is None
        if closer:
            closer = None if closer in line else closer
        elif fence := _FENCE.match(line):
            closer = fence[1]
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            closer = "-->"


def _item(block: list[str]) -> Item:
    below = textwrap.dedent("\n".join(line.rstrip() for line in block[1:]))
    written = re.sub(r"\s*([=,])\s*", r"\1", " ".join(_TERMS.findall(below)))
    terms = dict(folded(word).split("=") for word in written.split())
    if unknown := terms.keys() - _TERM_NAMES:
        raise CodyError(
            msg("queue.unknown_term", task=block[0][:40], word=min(unknown)), code="bad_list"
        )
    text = f"{block[0].rstrip()}\n{_TERMS.sub('', below)}".strip()
    after = terms["after"].split(",") if "after" in terms else []
    key = " ".join(folded(text).split())
    own: dict[str, object] = {"tier": terms["tier"]} if "tier" in terms else {}
    return Item(text, key, own, name=terms.get("name"), after=after)
