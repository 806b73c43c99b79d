"""Starts one hook: `python -I -S launch.py NAME [--folders CONFIG STATE] [ARGUMENT...]`.

`-S` keeps site-packages out of the fast path. A hook that needs a library calls `full_python()`.
An error that escapes a hook is logged and blocks nothing, so a guard catches its own.
"""

from __future__ import annotations

import os
import sys

from cody.base.core.files import MB
from cody.base.core.paths import Folders, relocated_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

LOG_LIMIT = 1 * MB


def full_python() -> None:
    """Make the installed libraries importable, in a hook that started without them."""
    if sys.flags.no_site and "site" not in sys.modules:
        import gc
        import site

        gc.enable()
        site.main()


def append_to_log(folders: Folders, name: str, line: str) -> None:
    """Add a line to a log in the state folder, which is kept small."""
    from cody.base.core.logs import append_line

    append_line(os.path.join(folders.state, name), line, rotate_at=LOG_LIMIT)


def log_error(folders: Folders) -> None:
    """Keep the traceback of the exception that is being handled."""
    import traceback

    from cody.base.core.secrets import mask

    append_to_log(folders, "hook-errors.log", mask(traceback.format_exc()))


def load_hook(name: str) -> ModuleType:
    return __import__("cody.hooks." + name, fromlist=["main"])


def _folders() -> Folders:
    folders = relocated_folders()
    if sys.argv[1:2] == ["--folders"]:
        folders = folders or Folders(sys.argv[2], sys.argv[3])
        del sys.argv[1:4]
    if folders:
        return folders
    full_python()
    from cody.base.core.paths import user_folders

    return user_folders()


def main() -> int:
    folders = None
    try:
        name = sys.argv.pop(1)
        folders = _folders()
        code: int = load_hook(name).main(folders)
    except Exception:
        if folders:
            log_error(folders)
        return 0
    return code
