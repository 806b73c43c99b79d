"""Starts one hook: `python -I -S launch.py NAME [--folders CONFIG STATE] [ARGUMENT...]`.

`-S` keeps site-packages out of the fast path. A hook that needs a library calls `full_python()`.
"""

import sys


def full_python() -> None:
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()


def main() -> int:
    from cody.core.paths import Folders, relocated_folders

    name = sys.argv.pop(1)
    folders = relocated_folders()
    if sys.argv[1:2] == ["--folders"]:
        folders = folders or Folders(sys.argv[2], sys.argv[3])
        del sys.argv[1:4]
    if folders is None:
        full_python()
        from cody.config.user import user_folders

        folders = user_folders()
    code: int = __import__("cody.hooks." + name, fromlist=["main"]).main(folders)
    return code
