"""The `[gauntlet]` table of `cody.toml`."""

from __future__ import annotations

import math
import posixpath
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cody.base.config.base import AnyCase, OneOrMany, Section
from cody.base.messages import msg

TEST_FILES = """test tests __tests__ __mocks__ testdata test_*.py *_test.py tests.py conftest.py
    *_test.go *.test.* *.spec.*"""


def _inside(path: str) -> str:
    clean = posixpath.normpath(path.strip().replace("\\", "/"))
    if re.match(r"/|\w:|\.\.(/|$)", clean):
        raise ValueError(msg("config.path_outside", path=path))
    return clean


def _limit(value: object) -> object:
    if value is False:
        return None
    if isinstance(value, int | float) and value is not True and 1 <= value < math.inf:
        return value
    raise ValueError(msg("config.bad_crap"))


def _filled(command: str) -> str:
    if not command.strip():
        raise ValueError(msg("config.empty_command"))
    return command.strip()


Place = Annotated[str, AfterValidator(_inside)]
Places = Annotated[list[Place], OneOrMany]
Command = Annotated[str, AfterValidator(_filled)]
Mutator = Annotated[
    Literal["mutmut", "stryker", "gremlins"] | None,
    AnyCase,
    BeforeValidator(lambda value: None if value is False else value),
]


class Gauntlet(Section):
    source: Places = Field(
        ["."], min_length=1, description="The folders, files or globs that hold the source."
    )
    exclude: Places = Field([], description="Globs of source that is not judged.")
    test_files: Places = Field(
        TEST_FILES.split(), description="Globs of the tests, which never count as source."
    )
    base: str = Field(
        "HEAD",
        pattern=r"^[^-\s]\S*$",
        description="Changes since this commit or branch are judged.",
    )
    test: Command | None = Field(
        None,
        description="The test command with coverage, where it differs from the top-level `test`. "
        "`{reports}` stands for an empty folder to write reports into.",
    )
    coverage: Place | None = Field(
        None, description="The lcov, Cobertura or Go report, if it is not in a usual place."
    )
    crap: Annotated[float | None, BeforeValidator(_limit)] = Field(
        8, description="The highest CRAP score of a function, or `false`."
    )
    crap_no_worse: bool = Field(
        False,
        strict=True,
        description="A function that was above `crap` before fails only if it has become worse.",
    )
    mutants: Mutator = Field(
        None, description="The mutation tester: `mutmut`, `stryker` or `gremlins`."
    )
    mutants_command: Command | None = Field(
        None, description="Another mutation tester, which writes `{reports}/mutants.json`."
    )
    survivors: int = Field(0, ge=0, strict=True, description="How many mutants may survive.")
    duplicates: bool = Field(False, strict=True, description="Refuse copied code, found by jscpd.")
    duplicate_lines: int = Field(5, ge=1, le=500, description="The fewest lines of a duplicate.")
    duplicate_tokens: int = Field(50, ge=10, le=5000, description="Its fewest tokens.")
    commands: Annotated[list[Command], OneOrMany] = Field(
        [], description="More commands that must exit with 0, such as a linter."
    )
    timeout_s: float = Field(1800, gt=0, description="The time limit of all gates together.")
    stop_hook: bool = Field(
        False, strict=True, description="Send a session's agent back while a gate fails."
    )

    @model_validator(mode="after")
    def _one_mutator(self) -> Gauntlet:
        if self.mutants and self.mutants_command:
            raise ValueError(msg("config.two_mutators"))
        return self

    @property
    def mutates(self) -> bool:
        return bool(self.mutants or self.mutants_command)

    def command_lines(self) -> list[str]:
        """The shell lines that trusting these settings allows."""
        return [line for line in (self.test, self.mutants_command, *self.commands) if line]
