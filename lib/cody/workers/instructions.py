"""The instructions that the user's own session loads, and a restricted Claude Code does not."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cody.base.config.project import Project, openings
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text
from cody.base.core.globs import matches
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.confine.access import credential_files
from cody.workers.limits import SECRETS
from cody.workspace.copy.selection import withheld_part

FILE_LIMIT = 1 * MB
IMPORT_DEPTH = 5
IMPORTS_END_AT = 300_000  # characters of instructions in all
SUBFOLDERS_LIMIT = 40_000  # characters; more of their files are named, and not quoted
_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_NOT_PROSE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|<!--.*?-->", re.M | re.S)
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s#])+)")
_UP_TO_SUFFIX = re.compile(r".*\.[A-Za-z0-9]+")


@dataclass(frozen=True)
class Sources:
    """Its methods take paths whose links are resolved."""

    root: Path
    read: tuple[Path, ...]  # the folders of `sandbox.read`
    hidden: tuple[Path, ...]  # cody's own files, and logins
    copied: Collection[str]  # the files of the copy, from its root
    encrypted: Collection[str]  # those that it lacks because git encrypts them
    project: Path  # the root, or a folder below it

    @property
    def claude_folders(self) -> list[Path]:
        return [folder / ".claude" for folder in dict.fromkeys([self.root, self.project])]

    def is_secret(self, path: Path) -> bool:
        name = path.relative_to(self.root if self.root in path.parents else path.anchor).as_posix()
        is_withheld = name in self.encrypted or bool(withheld_part(name, ()))
        return is_withheld or matches(name, [*SECRETS, ".git"])

    def is_hidden(self, path: Path) -> bool:
        """A project that lies in a hidden folder is not hidden by it."""
        inside = self.root in path.parents
        places = (it for it in self.hidden if not (inside and self.root.is_relative_to(it)))
        return self.is_secret(path) or _is_within(path, places)

    def is_shared(self, path: Path) -> bool:
        """Whether the project may give it. Of what git ignores, it may give notes for agents."""
        if self.is_hidden(path):
            return False
        if self.root not in path.parents:
            return _is_within(path, self.read)
        name = path.relative_to(self.root).as_posix()
        return name in self.copied or matches(name, ["*.md", "**/.claude/skills"])


def sources_of(
    config: Config,
    project: Project,
    copied: Collection[str],
    encrypted: Collection[str] = (),
    root: Path | None = None,
) -> Sources:
    folders = config.folders
    hidden = [config.key_file, Path(folders.state), Path(folders.config), *credential_files()]
    resolved = tuple(path.resolve() for path in hidden)
    own, read = project.root.resolve(), openings(config, project).read
    return Sources(root or own, read, resolved, copied, encrypted, own)


def _is_within(path: Path, places: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, places))


@dataclass
class Instructions:
    texts: dict[str, str] = field(default_factory=dict)  # by a heading that says whose they are
    unquoted: list[str] = field(
        default_factory=list
    )  # files in the copy, for which there is no room
    warnings: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, self.texts.values()))


def require_readable(root: Path, started_in: str) -> None:
    """Refuse a project whose main instructions cannot be read, before anything is held."""
    for path in _main_files(root, started_in):
        read_text(path, FILE_LIMIT)


def load_instructions(sources: Sources, started_in: str) -> Instructions:
    """The user's own, then the project's, then those of its subfolders, each with its imports."""
    found = Instructions()
    _add_users(found, sources)
    root = sources.root
    loader = _Loader(found, sources.is_shared)
    for path in _main_files(root, started_in):
        if not sources.is_hidden(path.resolve()):
            loader.quote(path, f"The project's {path.relative_to(root).as_posix()}")
    for path in (file for folder in sources.claude_folders for file in _rule_files(folder)):
        loader.add(path, f"The project's {path.relative_to(root).as_posix()}")
    room = found.size + SUBFOLDERS_LIMIT
    for name, folder in _in_subfolders(sources):
        if found.size < room:
            loader.add(root / name, f"The project's {name}, for work in {folder}/")
        elif not loader.has_seen(root / name):
            found.unquoted.append(name)
    return found


def _add_users(found: Instructions, sources: Sources) -> None:
    """Their imports may lead anywhere but to secrets. Claude's own folder gives Markdown only."""
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").resolve()

    def may_read(path: Path) -> bool:
        is_note = own in path.parents and path.suffix.lower() == ".md"
        return not (sources.is_secret(path) if is_note else sources.is_hidden(path))

    loader = _Loader(found, may_read)
    for path in filter(os.path.isfile, [own / "CLAUDE.md", *_rule_files(own)]):
        loader.add(path, f"The user's own {path.relative_to(own).as_posix()}")


def _main_files(root: Path, started_in: str) -> Iterator[Path]:
    below = Path(started_in)
    for path in (root / at / name for at in (*reversed(below.parents), below) for name in _NAMES):
        # A link in a stranger's repository could lead to any file of the user's.
        if path.is_file() and path.resolve().suffix.lower() == ".md":
            yield path


def _rule_files(claude_folder: Path) -> list[Path]:
    return sorted(filter(os.path.isfile, claude_folder.glob("rules/**/*.[mM][dD]")))


def _in_subfolders(sources: Sources) -> list[tuple[str, str]]:
    """Each file with the folder that it is about, the shallowest first."""
    paths = (PurePosixPath(name) for name in sources.copied if name.endswith(_NAMES))
    nested = [path for path in paths if path.name in _NAMES and path.parts[0] not in _NAMES]
    nested.sort(key=lambda path: (len(path.parts), path))
    return [(str(path), str(path.parent).removesuffix("/.claude")) for path in nested]


@dataclass
class _Loader:
    found: Instructions
    may_read: Callable[[Path], bool]
    _seen: set[Path] = field(default_factory=set)

    def has_seen(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self._seen

    def add(self, path: Path, heading: str, depth: int = 0) -> None:
        if self.has_seen(path) or self.may_read(Path(os.path.realpath(path))):
            self.quote(path, heading, depth)
        else:
            self.found.warnings.append(msg("context.not_shared", path=os.path.normpath(path)))

    def quote(self, path: Path, heading: str, depth: int = 0) -> None:
        real = Path(os.path.realpath(path))
        if real in self._seen:
            return
        self._seen.add(real)
        text = self._text(path, is_import=depth > 0)
        if text.strip() and text not in self.found.texts.values():
            self.found.texts[heading] = text
        for written, imported in _imports(text, real.parent) if depth < IMPORT_DEPTH else ():
            self.add(imported, f"{heading}: @{written}", depth + 1)

    def _text(self, path: Path, *, is_import: bool) -> str:
        try:
            text = mask(read_text(path, FILE_LIMIT))
        except CodyError as error:
            self.found.warnings.append(msg("context.unreadable", reason=str(error)))
            return ""
        if is_import and self.found.size + len(text) > IMPORTS_END_AT:
            self.found.warnings.append(msg("context.no_room", path=path, limit=IMPORTS_END_AT))
            return ""
        return text


def _imports(text: str, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each `@path` outside code that names a file. Punctuation or a particle may follow it."""
    for word in _IMPORT.findall(_NOT_PROSE.sub(" ", text)):
        written = word.replace("\\ ", " ").replace("\\", "/")
        forms = (written, written.rstrip(".,;:!?)*"), *_UP_TO_SUFFIX.findall(written))
        # On Windows, looking for //host/share would already log in there.
        paths = {it: folder / os.path.expanduser(it) for it in forms if not it.startswith("//")}
        yield from [(form, path) for form, path in paths.items() if os.path.isfile(path)][:1]
