"""Settings for the work itself: tiers, prices, the worker, its sandbox, the copy and the check."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from cody.base.config.base import AnyCase, OneOrMany, Regex, Section, Usd
from cody.base.messages import msg

SETUP_HELP = "Builds the copy's own dependencies, with the network, before anything is spent."
BackendName = Literal["bubblewrap", "landlock", "seatbelt", "srt"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
TierName = Annotated[
    Literal["L1", "L2", "L3", "L4", "L5"], BeforeValidator(lambda name: str(name).upper())
]
DEFAULT_TIERS = {
    "L1": {"model": "claude-sonnet-5-6", "effort": "medium", "budget_usd": 2},
    "L2": {"model": "claude-sonnet-5-6", "effort": "high", "budget_usd": 5},
    "L3": {"model": "claude-opus-5-6", "effort": "high", "budget_usd": 10},
    "L4": {"model": "claude-opus-5-6", "effort": "xhigh", "budget_usd": 20},
    "L5": {"model": "claude-opus-5-6", "effort": "max", "budget_usd": 30},
}
DEFAULT_LADDER: Any = [{"model": "claude-opus-5-6", "effort": it} for it in ("low", "high")]
REVIEWED_TIERS = ("L4", "L5")
Names = Annotated[list[str], OneOrMany]
# Below this, a thinking budget and an answer do not both fit.
MaxTokens = Annotated[int, Field(ge=2048, le=128_000)]
RUN_MAX_TOKENS = 64_000
ASK_MAX_TOKENS = dict(zip(EFFORTS, (8_000, 16_000, 32_000, 64_000, 128_000), strict=True))


def _host_name(written: str) -> str:
    name = written.strip().lower().rstrip(".")
    if re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)+", name):
        return name.encode("idna").decode()
    raise ValueError(msg("config.bad_host", given=written))


def _folder(written: str) -> str:
    if not written.strip():
        raise ValueError(msg("config.empty_folder"))
    return written.strip().replace("\\", "/")


Port = Annotated[int, Field(ge=1, le=65535)]
Ports = Annotated[list[Port], BeforeValidator(lambda it: it if isinstance(it, list) else [it])]
Domains = Annotated[list[Annotated[str, AfterValidator(_host_name)]], OneOrMany]
Folders = Annotated[list[Annotated[str, AfterValidator(_folder)]], OneOrMany]


class SandboxSettings(Section):
    ports: Ports = Field([], max_length=50, description="Loopback ports that the tests may reach.")
    domains: Domains = Field([], description="Hosts open to the worker's shell and the tests.")
    read: Folders = Field([], description="Folders that the worker may read, from this file's.")


def _auto_is_required(value: object) -> object:
    """Config files of formats 1 and 2 may hold `auto`."""
    return "required" if value == "auto" else value


class Tier(Section):
    model: str = Field(description="A priced model's id, or an alias such as `opus`.")
    effort: Annotated[Effort, AnyCase] = Field(description="`low` to `max`.")
    budget: Usd = Field(alias="budget_usd", gt=0, description="The most that a run may spend.")
    max_tokens: MaxTokens = Field(RUN_MAX_TOKENS, description="The longest reply of a run.")


class Ask(Section):
    max_tokens: MaxTokens | None = Field(
        None, description="The longest reply of an ask. By default it grows with the effort."
    )


class Price(Section):
    aliases: Names = Field([], description="Other names for the model in `--model` and tiers.")
    input: Usd = Field(description="Dollars for a million input tokens.")
    output: Usd = Field(description="For a million output tokens.")
    cache_write_5m: Usd = Field(description="For a million tokens cached for five minutes.")
    cache_write_1h: Usd = Field(description="For a million tokens cached for an hour.")
    cache_read: Usd = Field(description="For a million tokens read from the cache.")
    long_context_above: int | None = Field(
        None, gt=0, description="Above this many input and cached tokens, the factor applies."
    )
    long_context_factor: float = Field(1, ge=1, description="Multiplies the whole request's cost.")


class Rung(Section):
    model: str = Field(description="A priced model's id, or an alias such as `opus`.")
    effort: Annotated[Effort, AnyCase] = Field(description="`low` to `max`.")


class ProjectWorker(Section):
    mcp: Names = Field(
        [], description="Servers of `.mcp.json` that the worker may use. They need `cody trust`."
    )


class Worker(ProjectWorker):
    tier: TierName = Field("L2", description="The tier of a run without `--tier`.")
    tier_table: str | None = Field(
        None, description="A Markdown file whose table gives each tier's model and effort."
    )
    rule_files: Names = Field([], description="Files that every worker must read.")
    sandbox: Annotated[Literal["required", "off"], BeforeValidator(_auto_is_required), AnyCase] = (
        Field("required", description="`off` runs the worker's code with your own rights.")
    )
    sandbox_backend: Annotated[BackendName | None, AnyCase] = Field(
        None,
        description="`bubblewrap`, `landlock`, `seatbelt` or `srt`, if not the first that works.",
    )
    claude: str | None = Field(None, description="The `claude` program, if not the one on PATH.")
    timeout_s: float = Field(3600, gt=0, description="The time limit of a run without `--timeout`.")
    stall_s: float = Field(900, gt=0, description="Stop a worker that is silent for this long.")
    test_timeout_s: float = Field(900, gt=0, description="The time limit of the test command.")
    setup_timeout_s: float = Field(1800, gt=0, description="The time limit of `setup`.")
    fix_rounds: int = Field(
        2, ge=0, le=10, description="How often a worker is sent back to failing tests."
    )
    pass_env: Names = Field([], description="More variables for the worker and the tests.")
    allow_rules: Names = Field(
        [], description="Rule files that widen the shell's allowlist, except on L4 and L5."
    )
    ladder: list[Rung] = Field(
        DEFAULT_LADDER,
        min_length=1,
        max_length=10,
        validate_default=True,
        description="What `--escalate` tries, in order: by default Opus at `low`, then at `high`.",
    )


class CodexSettings(Section):
    program: str | None = Field(None, description="The `codex` program, if not the one on PATH.")
    token_limit: int = Field(
        10_000_000, gt=0, description="For a run, and anew for each answer or revision."
    )


class LimitSettings(Section):
    memory_mb: int | None = Field(
        None, gt=0, description="For the worker and each check. By default 3/4 of the machine's."
    )
    processes: int = Field(2048, gt=0, description="How many each may have at once.")
    disk_mb: int | None = Field(
        None, gt=0, description="What each may write. By default half of what is free, up to 50 GB."
    )


class NamedProject(Section):
    rule_files: Names = Field([], description="Files that this project's workers must read.")


class Copy(Section):
    limit_mb: float = Field(500, gt=0, description="The largest folder without git that is copied.")
    share: Names = Field([], description="More ignored folders to link into the copy, as globs.")
    open_encrypted: Names = Field(
        [], description="Files that git encrypts and that workers may read all the same, as globs."
    )
    history: bool = Field(True, description="Give the copy the git history of your branch.")


class ContentRule(Section):
    id: str = Field(description="The name in findings.")
    pattern: Regex = Field(description="Searched for in each added line.")
    why: str = Field(description="The reason that a finding gives.")
    paths: Names = Field(["*"], description="Globs of the files that it applies to.")


class Check(Section):
    off: Names = Field([], description="Ids of content rules to switch off.")
    rules: list[ContentRule] = Field([], description="More content rules.")
    old_failures: Annotated[Literal["refuse", "accept"], AnyCase] = Field(
        "refuse", description="`accept` passes tests that failed before the patch too."
    )
