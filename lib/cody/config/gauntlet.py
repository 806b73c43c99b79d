"""The `[gauntlet]` table of `cody.toml`."""

from cody.config.base import Section


class Gauntlet(Section):
    """The gates."""
