"""Claude Code as a worker, and as the voice of a text call."""

from __future__ import annotations

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.route import RouteClosed
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.base.store.records import StopReason
from cody.confine.variables import system_environment
from cody.money.credit.spending import BudgetSpent
from cody.money.meter.meter import Meter, NotCovered
from cody.workers.claude import mcp
from cody.workers.claude.launch import Conversation, is_saved, text_launch, worker_launch
from cody.workers.claude.managed import HookProof, Unguarded, Unmetered, refuse_overrides
from cody.workers.claude.process import (
    CannotStart,
    Launch,
    LimitPassed,
    drive,
    find_claude,
    require_recent_claude,
)
from cody.workers.claude.stream import Observed
from cody.workers.claude.wrap_up import WrapUp
from cody.workers.policy import hook_settings
from cody.workers.protocol import Abilities, Brief, CutShort, Place, Supervision, Turn


@dataclass(frozen=True)
class ClaudeCode:
    program: Path
    abilities = Abilities(metered=True, steerable=True, proves_reads=True, has_extensions=True)

    def can_resume(self, private: Path, conversation: str) -> bool:
        return is_saved(private, conversation)

    def turn(self, brief: Brief, place: Place, supervision: Supervision) -> Turn:
        """The meter lets none of its requests leave until a hook of cody's has run."""
        turn, observed = Turn(), Observed(supervision.on_step, supervision.on_taken)
        conversation = self._conversation(brief, place.private, supervision)
        proof = HookProof(place.private / "hook-ran")
        hooks = proof.added_to(hook_settings(place.policy))
        with (
            _noting_the_cut(turn),
            _metering(place.private, supervision, turn, proof.require) as meter,
            mcp.definitions(place.servers, place.root, place.private) as servers,
        ):
            wrap_up = WrapUp(place.policy, meter, supervision.time_limit)
            launch = worker_launch(conversation, meter, brief, place, hooks, servers)
            _converse(launch, brief.message, observed, meter, supervision, wrap_up.watch)
            if limit := wrap_up.told_of():
                turn.warnings.append(msg(f"steer.wrapped_up_{limit}"))
        turn.warnings += [msg("context.server_failed", name=it) for it in observed.failed_servers]
        turn.read_whole = {Path(place.cwd, path).resolve() for path in observed.read_whole}
        turn.answer, turn.text = observed.answer(), observed.text
        return turn

    def reply(
        self, brief: Brief, private: Path, home: Path, supervision: Supervision, *, saved: bool
    ) -> tuple[Turn, Observed]:
        """A call with no tools: through the meter with a spender, else on the user's login."""
        turn, observed = Turn(), Observed(supervision.on_step)
        conversation = self._conversation(brief, private, supervision)
        env = system_environment() | dict.fromkeys(("HOME", "USERPROFILE"), str(home))
        with _noting_the_cut(turn), contextlib.ExitStack() as closing:
            meter = None
            if supervision.spender:
                meter = closing.enter_context(_metering(private, supervision, turn))
            metered = (meter, env) if meter else None
            launch = text_launch(conversation, brief.system, home, metered, saved=saved)
            _converse(launch, brief.message, observed, meter, supervision)
        return turn, observed

    def _conversation(self, brief: Brief, private: Path, supervision: Supervision) -> Conversation:
        known_as = brief.resume or str(uuid.uuid4())
        supervision.on_conversation(known_as)
        return Conversation(
            self.program,
            private,
            brief.model,
            brief.effort,
            known_as,
            bool(brief.resume),
            brief.max_tokens,
        )


def ready_claude(config: Config) -> ClaudeCode:
    refuse_overrides(needs_hooks=True)
    program = find_claude(config)
    require_recent_claude(program, Path(config.folders.state))
    return ClaudeCode(program)


@contextlib.contextmanager
def _noting_the_cut(turn: Turn) -> Iterator[None]:
    try:
        yield
    except CutShort as cut:
        turn.cut = cut
    except (LimitPassed, Unmetered, Unguarded) as error:
        turn.cut = CutShort(_stop_reason(error), str(error))


@contextlib.contextmanager
def _metering(
    private: Path, supervision: Supervision, turn: Turn, gate: Callable[[], None] = lambda: None
) -> Iterator[Meter]:
    """A meter for one start of `claude`. What it noticed goes into the turn."""
    assert supervision.spender, "a leg has its hold before it spends"
    refuse_overrides(needs_hooks=False)
    meter = Meter(supervision.spender, supervision.config, private / "bound.json", gate)
    try:
        with meter:
            yield meter
    finally:
        turn.rate_limited, turn.warnings = meter.rate_limited, [*turn.warnings, *meter.warnings]


def _converse(
    launch: Launch,
    prompt: str,
    observed: Observed,
    meter: Meter | None,
    supervision: Supervision,
    on_time_left: Callable[[float], None] = lambda seconds: None,
) -> None:
    """Run `claude` to its end. Raises CutShort unless it completed its turn."""

    def why_stop(last_line: float) -> CutShort | None:
        on_time_left(supervision.time_left())
        # Without a meter a long thought cannot be told from a stall.
        silence = time.monotonic() - max(last_line, meter.last_activity) if meter else 0
        return _past_the_meter(observed, meter) or supervision.due_stop(silence)

    cut = drive(
        launch,
        prompt,
        observed,
        tree=supervision.tree,
        why_stop=why_stop,
        once_started=meter.warm_up if meter else lambda: None,
        messages=supervision.messages,
    )
    fault_point("leg.worker_ended")
    if cut := cut or _past_the_meter(observed, meter):
        raise cut
    if not observed.completed:
        raise _why_incomplete(observed, meter)


def _past_the_meter(observed: Observed, meter: Meter | None) -> CutShort | None:
    if meter and observed.last_reply and not meter.has_relayed(observed.last_reply):
        return CutShort("unmetered", msg("managed.unmetered_reply"))
    return None


def _why_incomplete(observed: Observed, meter: Meter | None) -> Exception:
    if meter and meter.refusal:
        return CutShort(_stop_reason(meter.refusal), str(meter.refusal))
    if not observed.started:
        return CannotStart(msg("runs.claude_did_not_start", error=observed.error))
    if observed.refused:
        category = f" ({observed.refusal_category})" if observed.refusal_category else ""
        return CutShort("refusal", msg("meter.safety_refusal", category=category))
    return CutShort("worker_error", mask(observed.error))


def _stop_reason(refusal: CodyError) -> StopReason:
    if isinstance(refusal, LimitPassed):
        return "resource_limit"
    if isinstance(refusal, Unmetered):
        return "unmetered"
    if isinstance(refusal, Unguarded):
        return "unguarded"
    if isinstance(refusal, RouteClosed | NotCovered):
        return "route_closed"
    return "budget" if isinstance(refusal, BudgetSpent) else "error"
