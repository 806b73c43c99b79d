"""The figures of a session, as the answer's tail and as the status line."""

from __future__ import annotations

import time

from cody.core.money import brief_usd, usd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.core.route import Route
    from cody.core.snapshot import LiveRun
    from cody.hooks.context import Context

TAIL_MARK = "[API] "
_WORDS = {
    "context": ("Context", "컨텍스트"),
    "ctx": ("ctx", "컨텍스트"),
    "tokens": ("tokens", "토큰"),
    "floor": ("floor", "하한"),
    "estimate": ("est.", "추정"),
    "today": ("today {}", "오늘 {}"),
    "fallback": ("on subscription ({})", "구독 폴백 중({})"),
    "burn": ("burn window (until {month} {day} {time})", "소진 창(~{day}일 {time})"),
    "emergency_now": ("emergency API in use ({})", "비상 API 중({}건)"),
    "emergency_today": ("emergency today {}", "비상 오늘 {}"),
    "questions": ("questions waiting: {}", "질문 대기 {}건"),
    "running": ("{} running {}", "실행 {}건 {}"),
    "waiting": ("{} waiting {} /cody-questions", "답변 대기 {}건 {} /cody-questions"),
    # The other reasons of a closed route.
    "expired": ("expired", "만료"),
    "off": ("off", "꺼짐"),
    "not_set_up": ("not set up", "설정 전"),
    "not_started": ("not started", "시작 전"),
    "no_key": ("no key", "키 없음"),
    "key_rejected": ("key rejected", "키 거부"),
    "empty": ("no balance", "잔액 없음"),
    "host": ("host not covered", "미지원 호스트"),
}
DIM, RED, GREEN, YELLOW, CYAN = 2, 31, 32, 33, 36


class Figures:
    """`runs` are those that are alive or still waiting."""

    def __init__(
        self, route: Route, runs: list[LiveRun], context: Context | None, language: str
    ) -> None:
        self.route, self.standing = route, route.standing
        self.runs, self.context = runs, context
        self.words = {key: pair[language == "ko"] for key, pair in _WORDS.items()}

    def tail(self) -> str:
        words, parts = self.words, []
        if self.context:
            tokens, window = self.context
            share = f"{tokens / window:.1%} ({tokens:,} / {window:,} {words['tokens']})"
            parts.append(f"[{words['context']}] {share}")
        state = words["expired" if self.route.expired else "estimate"]
        parts.append(f"{TAIL_MARK}{self._balance(' / ')} ({self._floor()} · {state})")
        parts += [text for text, _ in self._remarks()]
        if questions := sum(run["questions"] for run in self._runs("waiting")):
            parts.append(words["questions"].format(questions))
        return " · ".join(parts)

    def status_line(self) -> list[tuple[str, int]]:
        """Each part with its colour."""
        parts = []
        if self.context:
            share = self.context[0] / self.context[1]
            parts.append((f"{self.words['ctx']} {share:.1%}", _alarm(1 - share)))
        spendable = max(1, self.standing["grant"] - self.route.floor)
        colour = _alarm(self.route.room / spendable) if self.route.is_open else RED
        parts += [(f"API {self._balance('/')}", colour), (self._floor(), DIM), *self._remarks()]
        for status, colour in (("running", CYAN), ("waiting", YELLOW)):
            if runs := self._runs(status):
                cost = usd(sum(run["cost"] for run in runs))
                parts.append((self.words[status].format(len(runs), cost), colour))
        return parts

    def _runs(self, status: str) -> list[LiveRun]:
        return [run for run in self.runs if run["status"] == status]

    def _balance(self, slash: str) -> str:
        return usd(self.standing["balance"]) + slash + brief_usd(self.standing["grant"])

    def _floor(self) -> str:
        return f"{self.words['floor']} {brief_usd(self.route.floor)}"

    def _remarks(self) -> list[tuple[str, int]]:
        words, route, remarks = self.words, self.route, []
        if spent := self.standing["spent_today"]:
            remarks.append((words["today"].format(usd(spent)), DIM))
        if not route.is_open:
            remarks.append((words["fallback"].format(words.get(route.reason, route.reason)), RED))
        if route.floor_kind == "burn":
            expiry = self.standing["expiries"][0]
            end = time.gmtime(expiry["at"] + expiry["utc_offset"])
            month, clock = time.strftime("%b %H:%M", end).split()
            remarks.append((words["burn"].format(month=month, day=end.tm_mday, time=clock), YELLOW))
        if emergencies := sum(run["emergency"] for run in self._runs("running")):
            remarks.append((words["emergency_now"].format(emergencies), RED))
        elif spent := self.standing["emergency_today"]:
            remarks.append((words["emergency_today"].format(usd(spent)), YELLOW))
        return remarks


def _alarm(share_left: float) -> int:
    return GREEN if share_left > 0.3 else YELLOW if share_left > 0.1 else RED
