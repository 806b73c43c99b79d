"""Installing for real, but with no package index: the libraries are the tests' own."""

import sys
import sysconfig
import venv

from tests.support import ROOT

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # pip reads this 0 as "no isolation"


def borrowing_environment(folder):
    """It sees the libraries, but not the editable cody, which hangs on a `.pth` file of its own."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(user, *options, source=ROOT, env=None, **how):
    environment = user.home / ".local/share/cody/venv"
    if not environment.exists():
        borrowing_environment(environment)
    command = (sys.executable, "-I", "-S", source / "install.py", *options)
    return user.run(*command, env={**OFFLINE, **(env or {})}, **how)
