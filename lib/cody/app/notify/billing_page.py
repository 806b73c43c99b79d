"""Finding the balance in the text of the Console's Billing page, in English or Korean.

The page has a section for each kind of credit. Its sentences repeat the headings and name other
amounts, so only a heading that stands alone opens a section, and only an amount that stands
alone is a reading.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from cody.base.core.errors import CodyError
from cody.base.core.files import KB
from cody.base.core.money import parse_usd, usd
from cody.base.messages import joined, msg

TEXT_LIMIT = 512 * KB

_HEADINGS = {
    "plan": r"promo(?:tional)? credits?(?: balance)?|프로모션 ?크레딧(?: 잔액)?",
    "purchased": r"(?:purchased|prepaid) (?:credits?(?: balance)?|balance)|credits? balance"
    r"|(?:구매한?|구입한?|선불) ?(?:크레딧(?: 잔액)?|잔액)|크레딧 ?잔액",
}
_HEADING = "|".join(_HEADINGS.values())
_OTHER_HEADING = (
    r"invoice|history|reload|limit|usage|spen[dt]|payment|this month"
    r"|청구서|인보이스|내역|자동 ?(?:재?충전|리로드)|한도|사용량|지출|결제|이번 ?달"
)
_NUMBER = r"(?:[1-9]\d{0,2},\d{3}|\d{1,6})(?:\.\d{1,4})?"
_SIGN = r"(?:US ?\$|USD|\$) ?"
_AMOUNT = rf"(?:{_SIGN}{_NUMBER}(?: ?USD)?|{_NUMBER} ?(?:USD|달러))"
_LABEL = (
    r"(?:(?:available|remaining)(?: balance)?|balance|left"
    r"|사용 ?가능(?: 잔액)?|(?:남은 ?)?잔액|남음)"
)
# A label that a sentence goes on from is no label.
_LAST_LABEL = rf"{_LABEL}(?!\w|(?-i: [a-z]))"
_FIGURE = re.compile(rf"(?i)({_LABEL}:? ?)?({_AMOUNT})( ?{_LABEL})?")
_CELL = re.compile(rf"(?i)(?<![^ ])((?:{_SIGN})?{_NUMBER}) ?/ ?((?:{_SIGN})?{_NUMBER})(?![^ ])")
_LAPSED = re.compile(r"(?i)\bexpired\b|만료됨")


class Reading(NamedTuple):
    kind: str  # of the section that it stands in
    amount: int
    out_of: int | None = None  # in a table cell like `56.87 / 200`

    def describe(self) -> str:
        found = joined(" ", [msg(f"billing.{self.kind}"), usd(self.amount)])
        if self.out_of is None:
            return found
        return msg("billing.in_table", found=found, out_of=usd(self.out_of))


def read_balance(text: str, kind: str, grant: int) -> int:
    """The balance of this kind of credit, if all that the page says of it agrees."""
    found = list(_readings(_lines(text), grant))
    own = [each for each in found if each.kind == kind]
    stated = {each.amount for each in own if each.out_of is None}
    if (agreed := _agreed(stated, own, grant)) is not None:
        return agreed
    listed = joined("; ", list(dict.fromkeys(each.describe() for each in found))[:8])
    problem = msg("billing.disagree" if stated else "billing.unclear", kind=msg(f"billing.{kind}"))
    raise CodyError(
        msg("billing.not_anchored", problem=problem, found=listed or msg("billing.nothing"))
    )


def _agreed(stated: set[int], readings: list[Reading], grant: int) -> int | None:
    cells = [each for each in readings if each.out_of is not None]
    amounts = [cell.amount for cell in cells]
    # The table has a row for each grant: the balance is one of them, or their sum.
    if len(stated) == 1 and (not cells or stated <= {*amounts, sum(amounts)}):
        return min(stated)
    if not stated and [cell.out_of for cell in cells] == [grant]:
        return amounts[0]
    return None


def _lines(text: str) -> list[str]:
    """One heading, figure, table cell or sentence to a line, however the copy broke them."""
    text = re.sub(r"[\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFKC", text))
    text = "\n".join(filter(None, (" ".join(part.split()) for part in re.split(r"[\n|]", text))))
    text = re.sub(r"(?<=[^\W\d]\.) ", "\n", text)
    figure = rf"{_LABEL}:? ?{_AMOUNT}(?=$| )|{_AMOUNT}(?:\s?{_LAST_LABEL}|$|(?= (?:{_HEADING})))"
    text = re.sub(rf"(?im)({_HEADING}):? ?({figure})", r"\n\1\n\2\n", text)
    text = re.sub(rf"(?im)^({_AMOUNT})\s?({_LAST_LABEL})", r"\1 \2\n", text)
    return [line.strip() for line in text.split("\n") if line.strip()]


def _readings(lines: list[str], grant: int) -> Iterator[Reading]:
    sections = list(_sections(lines))
    # With an amount above the first heading, each amount may belong to the heading below it.
    captions_below = any(re.fullmatch(f"(?i){_AMOUNT}", line) for line in sections[0][1][-1:])
    for kind, body in sections:
        if kind is None:
            continue
        at_the_top = not captions_below
        for line in body:
            figure = _FIGURE.fullmatch(line)
            if figure and (at_the_top or figure[1] or figure[3]):
                yield Reading(kind, _dollars(figure[2]))
            elif kind == "plan" and not _LAPSED.search(line):
                yield from _cells(line, grant)
            at_the_top &= line.endswith(".") or bool(re.fullmatch(f"(?i){_LABEL}:?", line))


def _sections(lines: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    """Each kind with the lines under its heading. The first, and other headings, have no kind."""
    kind: str | None = None
    body: list[str] = []
    for line in lines:
        named = [
            name for name, words in _HEADINGS.items() if re.fullmatch(f"(?i)({words}):?", line)
        ]
        is_title = len(line) <= 30 and not re.search(r"[\d.]", line)
        if named or (kind and is_title and re.search(_OTHER_HEADING, line, re.IGNORECASE)):
            yield kind, body
            kind, body = next(iter(named), None), []
        else:
            body.append(line)
    yield kind, body


def _cells(line: str, grant: int) -> Iterator[Reading]:
    for cell in _CELL.finditer(line):
        left, out_of = _dollars(cell[1]), _dollars(cell[2])
        # Neither a date like 11/02 nor a page number like 1 / 3.
        if left <= out_of and (out_of == grant or re.search(r"[.$]", cell[0])):
            yield Reading("plan", left, out_of)


def _dollars(written: str) -> int:
    return parse_usd(re.sub(r"[^\d.]", "", written))
