"""What a worker knows and may use beside its task: history, instructions, skills and servers."""

from __future__ import annotations

from cody.config.key import read_key
from cody.config.mcp import Server, are_trusted, named_servers
from cody.config.project import Project
from cody.config.user import Config
from cody.messages import msg
from cody.runs.folder import RunFolder
from cody.store.records import Run
from cody.worker.instructions import Instructions, load_instructions
from cody.worker.mcp import expanded
from cody.worker.skills import build_plugin
from cody.worker.sources import sources_of
from cody.workspace.copy import Workspace
from cody.workspace.git import own_git
from cody.workspace.history import share_history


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
    sources = sources_of(config, project, set(copied), set(workspace.encrypted))
    instructions = load_instructions(sources, run.started_in)
    of_skills = [] if folder.skills.exists() else build_plugin(sources, folder.skills)
    for warning in [*instructions.warnings, *of_skills][:10]:
        run.warn(warning)
    return instructions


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
    run.warnings = [it for it in run.warnings if not getattr(it, "key", "").startswith(keys)]


def chosen_language(config: Config) -> str | None:
    """None for an English that is only the locale's: a task in Korean then gets Korean back."""
    settings = config.settings
    is_chosen = "language" in settings.model_fields_set or settings.language != "en"
    return settings.language if is_chosen else None
