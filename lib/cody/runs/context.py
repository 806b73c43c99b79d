"""What a worker is given beside its task: history, instructions, rule files, skills and servers."""

from __future__ import annotations

from pathlib import Path

from cody.base.config.key import read_key
from cody.base.config.mcp import Server, are_trusted, named_servers
from cody.base.config.project import Project
from cody.base.config.user import Config
from cody.base.core.files import MB, read_text, write_atomically
from cody.base.core.secrets import mask
from cody.base.core.text import folded
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.proof.subject import Criteria
from cody.runs.folder import RunFolder
from cody.runs.lessons import Lessons
from cody.workers.claude.mcp import expanded
from cody.workers.claude.skills import build_plugin
from cody.workers.instructions import Instructions, load_instructions, sources_of
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.history import share_history
from cody.workspace.git.calls import own_git

FILE_LIMIT = 1 * MB
EXCERPT_LIMIT = 12_000  # characters of each file
EXCERPTS_LIMIT = 48_000


def add_history(config: Config, project: Project, run: Run, workspace: Workspace) -> None:
    """Give a new copy the user's history, unless either config file turns that off."""
    is_wanted = config.settings.copying.history and project.settings.copying.history
    if is_wanted and (why_not := share_history(workspace)):
        run.warn(why_not)


def add_instructions(
    config: Config, project: Project, run: Run, folder: RunFolder, workspace: Workspace
) -> Instructions:
    """Hand over the skills, and return the instructions. Both are read from the user's tree."""
    start = workspace.start
    copied = own_git(start.record).names("ls-tree", "-r", "-z", "--name-only", start.commit)
    sources = sources_of(config, project, set(copied), set(workspace.encrypted), workspace.root)
    instructions = load_instructions(sources, run.terms.started_in)
    _add_lessons(Lessons(config.folders, project.root), instructions)
    if suites := Criteria.of(project, run.terms).suites:
        lines = (f"- In {suite.path}: {suite.test}" for suite in suites)
        heading = "The project's test suites. cody runs those that your change can affect"
        instructions.texts[heading] = "\n".join(lines)
    of_skills = [] if folder.skills.exists() else build_plugin(sources, folder.skills)
    for warning in [*instructions.warnings, *of_skills][:10]:
        run.warn(warning)
    return instructions


def _add_lessons(lessons: Lessons, instructions: Instructions) -> None:
    if told := lessons.told():
        heading = "What the user has taught earlier workers on this project"
        instructions.texts[heading] = "\n".join(f"- {lesson}" for lesson in told)
    if left_out := len(lessons.read()) - len(told):
        instructions.warnings.append(msg("lessons.cut", n=left_out, file=lessons.file))


def trusted_servers(config: Config, project: Project, run: Run) -> dict[str, Server]:
    """The MCP servers that the worker gets. If a definition is not trusted, it gets none."""
    servers = named_servers(config, project)
    withdraw_warnings(run, "context.untrusted_servers")
    names_count = project.trusted or not project.settings.worker.mcp
    if not (names_count and are_trusted(servers, project.root, config.folders)):
        run.warn(msg("context.untrusted_servers", names=", ".join(servers)))
        return {}
    key = read_key(config.key_file) if servers else None
    return {name: expanded(name, server, project.root, key) for name, server in servers.items()}


def withdraw_warnings(run: Run, *keys: str) -> None:
    """Drop an earlier leg's warnings, where this leg will find out for itself."""
    run.progress.warnings = [
        it for it in run.progress.warnings if not getattr(it, "key", "").startswith(keys)
    ]


def chosen_language(config: Config) -> str | None:
    """None for an English that is only the locale's: a task in Korean then gets Korean back."""
    settings = config.settings
    is_chosen = "language" in settings.model_fields_set or settings.language != "en"
    return settings.language if is_chosen else None


def required_rules(config: Config, project: str) -> dict[str, str]:
    """The text of each rule file, by a name that is unique among them."""
    written = list(config.settings.worker.rule_files)
    for name, named in config.settings.projects.items():
        written += named.rule_files if folded(name) == folded(project) else []
    rules: dict[str, str] = {}
    for path in dict.fromkeys(config.path(each).resolve() for each in written):
        taken = path.name.casefold() in map(str.casefold, rules)
        if (text := mask(read_text(path, FILE_LIMIT))).strip():
            rules[f"{len(rules) + 1}-{path.name}" if taken else path.name] = text
    return rules


def hand_over(rules: dict[str, str], folder: Path) -> None:
    """Write read-only copies, so that the files' own folders can stay hidden from the worker."""
    for name, text in rules.items():
        write_atomically(folder / name, text.encode(), mode=0o400)


def excerpts(rules: dict[str, str]) -> str:
    share = min(EXCERPT_LIMIT, EXCERPTS_LIMIT // max(1, len(rules)))
    return "\n\n".join(
        f"# The user's rules: {name}\n\n{text[:share]}" + ("\n[cut]" if len(text) > share else "")
        for name, text in rules.items()
    )
