"""The figures of a session, as the answer's tail and as the status line."""

from __future__ import annotations

import time

from cody.base.core.clock import now
from cody.base.core.files import is_held
from cody.base.core.money import brief_usd, usd
from cody.base.core.route import Route, host_entrypoint
from cody.base.messages import area, localized, msg
from cody.hooks.context import current_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.snapshot import LiveRun, Snapshot
    from cody.hooks.context import Context
    from cody.hooks.session import Session

OLD_AFTER = 10  # minutes, from which on the age of a shared ledger's figures is worth saying
TAIL_MARK = "[API] "
_ANSWERING = ("/cody-questions", "/cody:cody-questions")
DIM, RED, GREEN, YELLOW, CYAN = 2, 31, 32, 33, 36


def session_figures(session: Session, snapshot: Snapshot) -> Figures:
    moment, settings = now(), snapshot["session"]
    # By the end of that turn, the count of questions would be wrong.
    answering = str(session.payload.get("prompt")).startswith(_ANSWERING)

    def is_live(run: LiveRun) -> bool:
        if run["status"] == "running":
            return is_held(session.folders.run_lock(run["id"]))
        return not answering and (run["answer_by"] is None or moment < run["answer_by"])

    return Figures(
        Route(snapshot["standing"], moment, entrypoint=host_entrypoint()),
        list(filter(is_live, snapshot["runs"])),
        current_context(session, settings["tail"]["context_window"]),
        settings["language"],
        {"queued": snapshot.get("queued", 0), "finished": snapshot.get("finished", 0)},
    )


class Figures:
    """Formats the balance, the context, and the `runs` that are alive or still waiting."""

    def __init__(
        self,
        route: Route,
        runs: list[LiveRun],
        context: Context | None,
        language: str,
        counts: dict[str, int],
    ) -> None:
        self.route, self.standing = route, route.standing
        self.runs, self.context = runs, context
        self.language, self.counts = language, counts

    def tail(self) -> str:
        parts = []
        if self.context:
            tokens, window = self.context
            share = f"{tokens / window:.1%}"
            parts.append(self._say("context", share=share, tokens=tokens, window=window))
        state = self._say("expired" if self.route.expired else "estimate")
        parts.append(f"{TAIL_MARK}{self._balance(' / ')} ({self._floor()} · {state})")
        parts += [text for text, _ in self._remarks()]
        if questions := sum(run["questions"] for run in self._runs("waiting")):
            parts.append(self._say("questions", n=questions))
        return " · ".join(parts)

    def status_line(self) -> list[tuple[str, int]]:
        """Each part with its colour."""
        parts = []
        if self.context:
            share = self.context[0] / self.context[1]
            parts.append((self._say("ctx", share=f"{share:.1%}"), _colour_for(1 - share)))
        spendable = max(1, self.standing["grant"] - self.route.floor)
        colour = _colour_for(self.route.room / spendable) if self.route.is_open else RED
        parts += [(f"API {self._balance('/')}", colour), (self._floor(), DIM), *self._remarks()]
        for status, colour in (("running", CYAN), ("waiting", YELLOW)):
            if runs := self._runs(status):
                cost = usd(sum(run["cost"] for run in runs))
                parts.append((self._say(status, n=len(runs), cost=cost), colour))
        return parts + self._backlog()

    def _backlog(self) -> list[tuple[str, int]]:
        colours = {"queued": DIM, "finished": GREEN}
        return [(self._say(name, n=n), colours[name]) for name, n in self.counts.items() if n]

    def _say(self, name: str, **fields: object) -> str:
        return localized(msg(f"tail.{name}", **fields), self.language)

    def _runs(self, status: str) -> list[LiveRun]:
        return [run for run in self.runs if run["status"] == status]

    def _balance(self, slash: str) -> str:
        return usd(self.standing["balance"]) + slash + brief_usd(self.standing["grant"])

    def _floor(self) -> str:
        return f"{self._say('floor')} {brief_usd(self.route.floor)}"

    def _age(self) -> list[tuple[str, int]]:
        member = self.standing["shared"]
        minutes = int(self.route.now - member["synced_at"]) // 60 if member else 0
        if minutes < OLD_AFTER:
            return []
        unit, n = ("minutes", minutes) if minutes < 120 else ("hours", minutes // 60)
        return [(self._say(f"{unit}_old", n=n), YELLOW)]

    def _remarks(self) -> list[tuple[str, int]]:
        route, remarks = self.route, self._age()
        if spent := self.standing["spent_today"]:
            remarks.append((self._say("today", cost=usd(spent)), DIM))
        if not route.is_open:
            reason = self._say(route.reason) if route.reason in area("tail") else route.reason
            remarks.append((self._say("fallback", reason=reason), RED))
        if route.floor_kind == "burn":
            expiry = self.standing["expiries"][0]
            end = time.gmtime(expiry["at"] + expiry["utc_offset"])
            month, clock = time.strftime("%b %H:%M", end).split()
            remarks.append((self._say("burn", month=month, day=end.tm_mday, time=clock), YELLOW))
        if emergencies := sum(run["emergency"] for run in self._runs("running")):
            remarks.append((self._say("emergency_now", n=emergencies), RED))
        elif spent := self.standing["emergency_today"]:
            remarks.append((self._say("emergency_today", cost=usd(spent)), YELLOW))
        return remarks


def _colour_for(share_left: float) -> int:
    return GREEN if share_left > 0.3 else YELLOW if share_left > 0.1 else RED
