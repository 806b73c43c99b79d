"""The project's skills, as a plugin that runs nothing: no hooks and no inline commands."""

from __future__ import annotations

import json
import os
import re
import shutil
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text, size_label, write_atomically
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.workers.instructions import Sources

SKILL_LIMIT = 20 * MB
_MAIN = "SKILL.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# The other keys add hooks, allow tools, or choose a model or an agent.
_KEPT_KEYS = re.compile(r"(name|description|when_to_use|arguments|disable-model-invocation)\s*:")
_INLINE_COMMAND = re.compile(r"!+(?=`)|(?<=```)!+")


def build_plugin(sources: Sources, plugin: Path) -> list[str]:
    """Copy the skills into `plugin`, which is made only if there are any. Returns warnings."""
    warnings: list[str] = []
    pattern = "skills/*/[sS][kK][iI][lL][lL].[mM][dD]"
    found = (main for folder in sources.claude_folders for main in sorted(folder.glob(pattern)))
    for main in {main.parent.name: main for main in found}.values():
        try:
            _copy_skill(sources, main, plugin / "skills" / main.parent.name)
        except CodyError as error:
            warnings.append(msg("context.no_skill", name=main.parent.name, reason=str(error)))
    if plugin.exists():
        manifest = json.dumps({"name": "project"}).encode()
        write_atomically(plugin / ".claude-plugin" / "plugin.json", manifest)
    return warnings


def without_commands(skill: str) -> str:
    """The text of a SKILL.md, less all in it that Claude Code would run or act on."""
    head = _FRONT_MATTER.match(skill)
    lines, keeping = [], False
    for line in head[1].splitlines() if head else ():
        if line[:1].strip():
            keeping = bool(_KEPT_KEYS.match(line))
        if keeping:
            lines.append(line.replace("---", "-"))  # Claude Code ends the head at any `---`
    body = skill[head.end() if head else 0 :].lstrip("\n")
    return _INLINE_COMMAND.sub("", "\n".join(["---", *lines, "---", body]))


def _copy_skill(sources: Sources, main: Path, target: Path) -> None:
    if not sources.is_shared(Path(os.path.realpath(main))):
        raise CodyError(msg("context.not_shared", path=main))
    text = without_commands(mask(read_text(main, MB)))
    files = _other_files(sources, main.parent)
    if sum(file.stat().st_size for file in files) > SKILL_LIMIT:
        raise CodyError(msg("context.large_skill", limit=size_label(SKILL_LIMIT)))
    write_atomically(target / _MAIN, text.encode())
    for file in files:
        copy = target / file.relative_to(main.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


def _other_files(sources: Sources, skill: Path) -> list[Path]:
    """Its references and scripts. A plugin or a skill inside it would load unchecked."""
    files = []
    for folder, below, names in os.walk(skill):
        below[:] = [name for name in below if name[0] != "." and name != "node_modules"]
        files += [Path(folder, name) for name in names if name.lower() != _MAIN.lower()]
    return [it for it in files if os.path.isfile(it) and sources.is_shared(it.resolve())]
