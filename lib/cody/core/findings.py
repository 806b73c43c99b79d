"""What a guard, a gate or the check found. Hooks import this, so it is a plain class."""

from __future__ import annotations

from cody.messages import joined

BLOCKED = "blocked"
ADVISED = "advised"  # shown, and no obstacle


class Finding:
    def __init__(
        self,
        verdict: str = BLOCKED,
        rule: str = "",
        message: str = "",
        path: str = "",
        line: int | None = None,
    ) -> None:
        self.verdict = verdict
        self.rule = rule
        self.message = message
        self.path = path
        self.line = line
        self.binding = False  # a witness does not lift it

    @property
    def blocking(self) -> bool:
        return self.verdict == BLOCKED

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def describe(self) -> str:
        """The line in a run's result."""
        return joined(" ", [f"[{self.rule}]", self.place and f"{self.place}:", self.message])

    def as_json(self) -> dict[str, object]:
        path = self.path or None
        return {"rule": self.rule, "message": self.message, "path": path, "line": self.line}

    def __str__(self) -> str:
        """The line that a guard prints."""
        return joined(" ", [self.place and f"{self.place}:", self.message, f"[{self.rule}]"])

    def __repr__(self) -> str:
        return f"<Finding {self.verdict}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and vars(self) == vars(other)
