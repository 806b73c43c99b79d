"""Whether a task, in English or Korean, asks for something that a copy cannot do.

String methods only: compiling these lists as patterns would cost more than starting Python.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def _listed(words: str) -> tuple[str, ...]:
    return tuple(word.strip().replace("_", " ") for word in words.split())


_ENGLISH = _listed("""deploy deploys deploying deployment redeploy push pushing database databases
    db production prod staging ssh scp kubectl publish terraform_apply roll_out pull_request""")
_KOREAN = _listed(
    "배포 운영 푸시 푸쉬 데이터베이스 디비 프로덕션 스테이징 실서버 상용_서버 원격_서버"
)
_HARMLESS = _listed(""".push push( push_notification push_button production-ready production_ready
    production-quality production_quality production-grade production_code db. 푸시_알림 푸쉬_알림
    운영체제 운영_체제 운영자 운영_시간 배포판 don't_forget do_not_forget 잊지_말 잊지_마""")

_FORBIDS = _listed("do_not don't dont never must_not mustn't should_not shouldn't not_to no_need")
_OMITS = _listed("no without avoid skip skipping")
_ENDS_NEGATION = _listed("but then just instead before after until ,_and")
_FORBIDDEN = _listed("""forbidden prohibited not_allowed not_needed not_required not_necessary
    out_of_scope off_limits off-limits unnecessary""")
_KOREAN_NEGATIONS = _listed("""금지 지_마 지마 지_말 지말 지_않 지는_마 지는_말 지는_않 말고 말_것
    불필요 필요_없 필요없 제외 빼고 안_돼 안_됨 안_된 안_해 안_함 안_하""")
_KOREAN_NEXT_STEP = _listed("고_ 고, 뒤 후_ 후에 다음 해서 하되 는데 줘 세요 해라")
REACH = 120  # letters on each side of a mention in which a negation can stand
MOST_MENTIONS = 200


def side_effect(task: str) -> str | None:
    """The first word that names a side effect and is not negated."""
    text = task.lower().replace("’", "'").replace("db. ", "db . ")
    for phrase in _HARMLESS:
        text = text.replace(phrase, "_")
    for seen, (word, at) in enumerate(_mentions(text)):
        before = _clauses(text[max(0, at - REACH) : at])[-1]
        after = _clauses(text[at + len(word) : at + len(word) + REACH])[0]
        negated = _negated_before(before, after) or _negated_after(after)
        if seen == MOST_MENTIONS or not negated:
            return word
    return None


def _mentions(text: str) -> Iterator[tuple[str, int]]:
    for word in _ENGLISH + _KOREAN:
        at = text.find(word)
        while at >= 0:
            end = at + len(word)
            beside = text[max(0, at - 1) : at] + text[end : end + 1]
            # A Korean particle joins the word before it, as in "push는".
            if not word.isascii() or not any(map(_continues_a_name, beside)):
                yield word, at
            at = text.find(word, end)


def _continues_a_name(letter: str) -> bool:
    return letter.isascii() and (letter.isalnum() or letter == "_")


def _clauses(text: str) -> list[str]:
    for mark in (". ", "; ", "! ", "? ", " - ", "—"):
        text = text.replace(mark, "\n")
    return text.split("\n")


def _spaced(text: str) -> str:
    """Each word between single spaces, so that a phrase is found only as whole words."""
    letters = (c if c.isalnum() or c in "',-" else " " for c in text.replace(",", " , "))
    return f" {' '.join(''.join(letters).split())} "


def _has(spaced: str, phrases: tuple[str, ...]) -> bool:
    return any(f" {phrase} " in spaced for phrase in phrases)


def _negated_before(before: str, after: str) -> bool:
    """Whether a negation comes first: `do not tag or push`, unlike `without tests, deploy`."""
    before = _spaced(before)
    in_a_list = _has(_spaced(before.rpartition(",")[2] + " " + after), ("or", "nor"))
    for negation in _FORBIDS + _OMITS:
        _, found, between = before.rpartition(f" {negation} ")
        ends = _ENDS_NEGATION + (() if in_a_list else (",",)) + ("and",) * (negation in _OMITS)
        if found and len(between.split()) <= 10 and not _has(f" {between}", ends):
            return True
    return False


def _negated_after(after: str) -> bool:
    """Whether a negation follows: `push is not allowed`, `배포 없이`, `push는 하지 마`."""
    words = after.split()
    if _has(_spaced(" ".join(words[:5]).partition(",")[0]), _FORBIDDEN):
        return True
    # "운영 DB에 중단 없이 반영" omits the outage, not the database.
    omitted, found, _ = after.partition("없이")
    if found and len(omitted.split()) <= 2 and not any(p in omitted for p in ("에 ", "을 ", "를 ")):
        return True
    near = " ".join(words[:7]) + " "
    negation = min((at for word in _KOREAN_NEGATIONS if (at := near.find(word)) >= 0), default=None)
    return negation is not None and not any(step in near[:negation] for step in _KOREAN_NEXT_STEP)
