"""A link to a file or folder, made in the way that the platform allows."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path


def link(target: Path, place: Path) -> None:
    if sys.platform != "win32":
        place.symlink_to(target)
    elif target.is_dir():  # a symbolic link needs a privilege; a junction does not
        import _winapi

        try:
            _winapi.CreateJunction(str(target), str(place))
        except OSError as error:
            error.filename = str(target)  # which Python leaves out
            raise
    elif target.is_file():
        shutil.copy2(target, place)
