"""Small programs to start, and a way to see whether they live."""

import sys

import psutil
import pytest

WINDOWS = sys.platform == "win32"
windows_only = pytest.mark.skipif(not WINDOWS, reason="only Windows has this")
SLEEP = "import time; time.sleep(120)"


def python(code, *arguments):
    """One process: on Windows, an environment's python.exe would start a second."""
    return [sys._base_executable, "-I", "-S", "-c", code, *map(str, arguments)]


def parent_of_a_sleeper(options="", then=SLEEP):
    """Prints the id of its child, which it starts with these options of `Popen`."""
    child = f"subprocess.Popen({python(SLEEP)!r}, stdout=-3, stderr=-3, {options})"
    return python(f"import os, subprocess; print({child}.pid, flush=True); {then}")


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
