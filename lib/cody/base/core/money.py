"""Money is an integer number of nano-dollars. Floats appear only in JSON output."""

from __future__ import annotations

from cody.base.messages import msg

USD = 1_000_000_000
CENT = USD // 100
MOST = 1_000_000 * USD
_AMOUNT = r"(?:US\$|USD|\$|＄)?\s*(\d{1,3}(?:,\d{3})+|\d*)(?:\.(\d*))?\s*(?:USD|\$|달러)?"


def parse_usd(typed: str) -> int:
    """Read an amount as people type it: `56.87`, `$56.87`, `US$1,200.50`."""
    import re

    match = re.fullmatch(_AMOUNT, typed.strip(), re.IGNORECASE)
    # "0,500" is a decimal comma, and reading it as 500 would be a costly guess.
    if not match or not (match[1] or match[2]) or match[1].startswith("0,") or len(typed) > 40:
        raise ValueError(msg("config.bad_amount", typed=typed[:40]))
    fraction = (match[2] or "").ljust(9, "0")[:9]
    amount = int(match[1].replace(",", "") or 0) * USD + int(fraction)
    if amount > MOST:
        raise ValueError(msg("config.large_amount", typed=typed, most=brief_usd(MOST)))
    return amount


def dollars(amount: int) -> float:
    return amount / USD


def from_dollars(amount: float) -> int:
    return round(amount * USD)


def to_cents(amount: int) -> int:
    """Rounded to whole cents, still in nano-dollars."""
    return (amount + CENT // 2) // CENT * CENT


def usd(amount: int) -> str:
    """`$1,187.40`, rounded to the cent."""
    cents = (abs(amount) + CENT // 2) // CENT
    sign = "-" if amount < 0 and cents else ""
    return f"{sign}${cents // 100:,}.{cents % 100:02}"


def brief_usd(amount: int) -> str:
    """`$200` for whole dollars: the form of grants, floors and budgets."""
    return usd(amount).removesuffix(".00")


def fine_usd(amount: int) -> str:
    """`$0.0042` below ten cents, where rounding would hide most of a cost."""
    return f"${dollars(amount):.4f}" if 0 < amount < 10 * CENT else usd(amount)
