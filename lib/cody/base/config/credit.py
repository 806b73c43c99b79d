"""The `[credit]` table: how much there is, for how long, and how much to keep."""

from __future__ import annotations

from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cody.base.config.base import AnyCase, OneOrMany, Regex, Section, Usd
from cody.base.core.cycles import instant, monthly_resets
from cody.base.core.money import USD
from cody.base.messages import msg

RENEWALS_AHEAD = 24


def _moment(value: object) -> object:
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    if isinstance(value, int | float):
        raise ValueError(msg("config.write_date"))
    return value


Moment = Annotated[datetime, BeforeValidator(_moment)]


class Cycle(Section):
    mode: Annotated[Literal["none", "fixed", "monthly"], AnyCase] = Field(
        "none", description="`none` never expires, `fixed` expires once, `monthly` renews."
    )
    start_at: Moment | None = Field(None, description="Fixed: charges count from this moment.")
    expires_at: Moment | None = Field(
        None, description="Fixed: the balance is 0 from this moment. A date means its midnight."
    )
    reset_day: int | None = Field(
        None, ge=1, le=31, description="Monthly: the day of the renewal, or a short month's last."
    )

    @model_validator(mode="after")
    def _complete(self) -> Cycle:
        if self.mode == "fixed" and self.expires_at is None:
            raise ValueError(msg("config.needs_expiry"))
        if self.mode == "monthly" and self.reset_day is None:
            raise ValueError(msg("config.needs_day"))
        if self.mode == "none" and (self.expires_at or self.reset_day):
            raise ValueError(msg("config.needs_mode"))
        if any(not 1971 <= at.year <= 2999 for at in (self.start_at, self.expires_at) if at):
            raise ValueError(msg("config.bad_year"))
        return self


class Emergency(Section):
    floor: Usd = Field(
        10 * USD,
        alias="floor_usd",
        description="The floor in an emergency; never above the normal.",
    )
    auto_on_sub_limit: bool = Field(
        True, description="Retry an `ask` on the API when the subscription is at its limit."
    )
    sub_limit_regex: Annotated[list[Regex], OneOrMany] = Field(
        [], description="More error texts that mean the subscription's limit."
    )


class Burn(Section):
    enabled: bool = Field(True, description="Lower the floor just before the credit expires.")
    hours: float = Field(24, ge=0, description="The length of that window.")
    floor: Usd = Field(USD, alias="floor_usd", description="The floor in the window.")


class Credit(Section):
    enabled: bool = Field(True, description="What `cody on` and `cody off` set.")
    kind: Annotated[Literal["plan", "purchased"], AnyCase] = Field(
        "plan", description="`plan` (comes with a subscription) or `purchased`."
    )
    grant: Usd = Field(0, alias="grant_usd", description="The credit at the start of a cycle.")
    chosen_floor: Usd | None = Field(
        None, alias="floor_usd", description="What cody leaves unspent. Half the grant by default."
    )
    timezone: str | None = Field(
        None, description="An IANA name, like `Asia/Seoul`. The machine's zone by default."
    )
    cycle: Cycle = Field(default_factory=Cycle)
    emergency: Emergency = Field(default_factory=Emergency)
    burn: Burn = Field(default_factory=Burn)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        from zoneinfo import available_timezones

        try:
            _zone(name)
        except (LookupError, ValueError, OSError):
            known = {zone.lower(): zone for zone in available_timezones()}
            if str(name).lower() not in known:
                raise ValueError(msg("config.bad_zone", name=name)) from None
            return known[str(name).lower()]
        return name

    @model_validator(mode="after")
    def _starts_before_it_ends(self) -> Credit:
        start, end = self.cycle.start_at, self.cycle.expires_at
        if start and end and instant(start, self.zone) >= instant(end, self.zone):
            raise ValueError(msg("config.start_after_end"))
        return self

    @property
    def floor(self) -> int:
        return self.grant // 2 if self.chosen_floor is None else self.chosen_floor

    @property
    def zone(self) -> tzinfo | None:
        return _zone(self.timezone)

    def as_written(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as the config would have them."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    def bounds(self, now: float) -> tuple[float | None, list[float]]:
        """When the cycle around `now` starts, and when it and its renewals expire."""
        cycle = self.cycle
        if cycle.mode == "monthly" and cycle.reset_day:
            start, *expiries = monthly_resets(now, cycle.reset_day, self.zone, RENEWALS_AHEAD)
            return start, expiries
        if cycle.mode == "fixed" and cycle.expires_at:
            starts_at = instant(cycle.start_at, self.zone) if cycle.start_at else None
            return starts_at, [instant(cycle.expires_at, self.zone)]
        return None, []


def _zone(name: str | None) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    return ZoneInfo(name) if name else None
