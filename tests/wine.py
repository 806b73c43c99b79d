#!/usr/bin/env python3
"""Runs tests on a real Windows Python under Wine, set to Windows 10 and to Korean (cp949).

Needs micromamba, and Debian's wine, wine64 and locales. All else goes into .tools/windows.
The tests that need git run if a Windows build of it is at .tools/windows/git/bin/git.exe.
Arguments go to pytest; paths among them take the place of the usual selection.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.run import ROOT, TOOLS, once, python_environment

FOLDER = TOOLS / "windows"
VENV = FOLDER / "venv"
GIT = FOLDER / "git" / "bin" / "git.exe"
LOCALE = "ko_KR.UTF-8"
WINE = {
    "PATH": os.environ["PATH"],
    "HOME": str(FOLDER),
    "WINEPREFIX": str(FOLDER / "prefix"),
    "WINEPATH": f"Z:{GIT.parent}".replace("/", "\\"),
    "WINEDEBUG": "-all",
    # No downloads, menu entries or debugger; and no WMI, in which Wine 8 crashes Python.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,wbemprox=",
    "LOCPATH": str(FOLDER / "locales"),
    "LC_ALL": LOCALE,
    "PYTHONIOENCODING": "utf-8",  # for pytest's report; what the tests start does not inherit it
}
# Newer pydantic needs a DLL that Wine 8 lacks. pip reads markers for Linux, so misses colorama.
WHEELS = ["pydantic==2.7.1", "colorama", "hypothesis", "pytest", "pytest-cov", "pytest-subprocess"]
# Tests that need git, claude or POSIX skip, and say so. All of tests/workspace needs git.
LEFT_OUT = set() if GIT.exists() else {"workspace"}
FOLDERS = {it.parent.name for it in ROOT.glob("tests/*/test_*.py")} - LEFT_OUT
SELECTION = [f"tests/{name}" for name in sorted(FOLDERS)]


def wine(*command):
    """Through a pipe, since Wine cannot hand Python a file as its output."""
    piped = ["bash", "-o", "pipefail", "-c", '"$@" < /dev/null 2>&1 | cat', "-"]
    variables = (f"{name}={value}" for name, value in WINE.items())
    return [*piped, "env", "-i", *variables, "wine", *command]


def set_up():
    python = FOLDER / "python"
    conda = ["-q", "-y", "--platform", "win-64", "-c", "conda-forge", "python=3.12"]
    once(python, conda, ["micromamba", "create", "-p", python, *conda])
    locales = FOLDER / "locales"
    locales.mkdir(exist_ok=True)
    once(locales, LOCALE, ["localedef", "-i", "ko_KR", "-f", "UTF-8", locales / LOCALE])
    once(FOLDER / "prefix", "win10", wine("winecfg", "-v", "win10"))
    packages = VENV / "Lib" / "site-packages"
    pip = [python_environment(ROOT / ".venv"), "-m", "pip", "--disable-pip-version-check"]
    for_windows = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:"]
    once(
        VENV,
        (ROOT, WHEELS, (ROOT / "pyproject.toml").read_bytes()),
        wine(python / "python.exe", "-m", "venv", "--clear", "--without-pip", f"Z:{VENV}"),
        [*pip, "install", "-q", "--no-compile", "--target", packages, *for_windows, *WHEELS, "-e."],
    )
    # Hooks know cody's own environment by this command, which only a pip on Windows can make.
    (VENV / "Scripts" / "cody.exe").touch()
    # Wine 8 aborts in CopyFile2. Without it, shutil copies as it did before Python 3.12.
    (packages / "wine.pth").write_text("import _winapi; vars(_winapi).pop('CopyFile2', None)\n")


def main():
    for program in ("micromamba", "wine", "localedef"):
        if not shutil.which(program):
            sys.exit(f"{program} is missing. Install micromamba, wine, wine64 and locales.")
    set_up()
    options = ["-q", "-p", "no:cacheprovider", "-o", "testpaths=" + " ".join(SELECTION)]
    pytest = ["-m", "pytest", *options, *sys.argv[1:]]
    return subprocess.run(wine(VENV / "Scripts" / "python.exe", *pytest), cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
