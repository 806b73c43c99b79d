"""Settings for command rules and guards."""

from cody.config.base import Section


class Guard(Section):
    """The `[guard]` table."""


class Rules(Section):
    """The user's `[rules]` table."""
