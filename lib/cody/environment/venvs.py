"""Gives a copy a Python environment of its own, layered over the user's.

It has all of the user's packages, and imports the project from the copy. Whatever pip, uv, Poetry
or tox installs goes into the layer, so the user's environment is never changed.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from cody.base.core.files import KB
from cody.base.core.text import shell_word
from cody.environment.installs import Installs, site_folders
from cody.workspace.git.entries import link

PROGRAMS = "Scripts" if sys.platform == "win32" else "bin"
_LAUNCHER_LIMIT = 500 * KB
_DATA = ("etc", "share")  # which packages look for below `sys.prefix`
# pip's programs for Windows are a launcher, a `#!` line and a zip file.
_LAUNCHER_LINE = re.compile(rb'#!"?[^\r\n\0"]+?(pythonw?\.exe)"?(?=[\r\n]+PK)')
_PYTHON_SCRIPT = re.compile(rb"#!(.*python|/bin/sh\n'''exec' .*python)")


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def venvs_in(root: Path, names: Iterable[str]) -> list[Path]:
    """The environments among these paths, with those of tox."""
    places = [root / name for name in names]
    places += [venv for place in places if place.name == ".tox" for venv in sorted(place.glob("*"))]
    return list(filter(is_venv, places))


def base_python_folder(venv: Path) -> Path | None:
    text = (venv / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
    return Path(found[1].strip()) if (found := re.search(r"(?m)^home *=(.+)", text)) else None


def layer_venv(source: Path, layer: Path, root: Path, copy: Path) -> None:
    """Make `layer` over the environment `source`, in which the project at `root` is installed."""
    layer.mkdir()
    for entry in source.iterdir():
        if entry.is_file():
            shutil.copyfile(entry, layer / entry.name)
        elif entry.name in _DATA:
            shutil.copytree(entry, layer / entry.name, symlinks=True)
    (layer / PROGRAMS).mkdir()
    for program in (source / PROGRAMS).glob("*"):
        _take_program(program, layer)
    for site in site_folders(source):
        own = layer / site.relative_to(source)
        own.mkdir(parents=True)
        # tox drops PYTHONDONTWRITEBYTECODE, and the bytecode would go beside the user's packages.
        first = f"sys.dont_write_bytecode = True; site.addsitedir({str(site)!a})"
        _write_path_file(own, Installs(site, root, copy), first)
    if (record := layer / ".tox-info.json").exists():  # tox remakes an environment that has moved
        old, new = (json.dumps(str(place)).encode() for place in (source, layer))
        record.write_bytes(record.read_bytes().replace(old, new))
    if (source / "lib64").is_symlink():
        link(layer / "lib", layer / "lib64")


def prefer_source(venv: Path, copy: Path) -> None:
    """Have an environment that was built in the copy import the source, not what it installed."""
    for site in site_folders(venv):
        _write_path_file(site, Installs(site, copy, copy), "pass")


def _write_path_file(site: Path, installs: Installs, first: str) -> None:
    """Python runs a `.pth` file's import line at each start, even under `-I` and under tox."""
    paths = [str(path) for path in installs.import_paths]
    dropped = [str(path) for path in installs.original_paths] + paths
    steps = [
        "import site, sys",
        first,
        f"sys.path[:] = [p for p in sys.path if p not in {dropped!a}]",
        "at = [p.endswith('site-packages') for p in sys.path].index(True)",
        f"sys.path[at:at] = {paths!a}",
    ]
    if ".tox" not in site.parts:  # tox installs the copy's package anew
        steps.append(f"sys.modules.update(dict.fromkeys({installs.deleted!a}))")
    (site / "zz_cody.pth").write_text("; ".join(steps) + "\n", encoding="ascii")


def _take_program(program: Path, layer: Path) -> None:
    place, python = layer / PROGRAMS / program.name, layer / PROGRAMS / "python"
    if program.name == "activate" and sys.platform != "win32":
        lines = f"export VIRTUAL_ENV={shell_word(str(layer))}\n"
        lines += 'export PATH="$VIRTUAL_ENV/bin:$PATH"\ndeactivate() { :; }\n'
        place.write_bytes(os.fsencode(lines))
    elif _is_python_script(program):
        # Both a shell script and Python, as pip writes it: a `#!` line cannot hold a space.
        start = f"#!/bin/sh\n'''exec' {shell_word(str(python))} \"$0\" \"$@\"\n' '''\n"
        place.write_bytes(os.fsencode(start) + program.read_bytes())
        place.chmod(0o755)
    elif program.suffix == ".exe" and program.stat().st_size < _LAUNCHER_LIMIT:
        _take_launcher(program, place)
    else:
        link(program, place)


def _take_launcher(program: Path, place: Path) -> None:
    """uv's launchers cannot be redirected. PYTHONPATH covers those, except under tox."""
    folder = os.path.join(place.parent, "").encode()
    content = _LAUNCHER_LINE.sub(lambda line: b'#!"%b%b"' % (folder, line[1]), program.read_bytes())
    if ".tox" not in place.parts or str(program.parent).encode() not in content:
        place.write_bytes(content)


def _is_python_script(program: Path) -> bool:
    if sys.platform == "win32" or not program.is_file():
        return False
    with program.open("rb") as file:
        return bool(_PYTHON_SCRIPT.match(file.read(4 * KB)))
