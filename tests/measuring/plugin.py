"""A pytest plugin that lets coverage follow the tests into cody's processes.

coverage.py reaches a child through a variable and a `.pth` file. The tests build each environment
from nothing, and hooks start with `-S`, which reads no `.pth` file.
"""

import os
import subprocess
import sysconfig
from pathlib import Path
from unittest import mock

import pytest

from tests.forking import start_server

VARIABLE = "COVERAGE_PROCESS_CONFIG"
WITHOUT_SITE = [str(Path(__file__).with_name("without_site.py")), sysconfig.get_path("purelib")]


@pytest.fixture(autouse=True, scope="session")
def _measure_children():
    config, start = os.environ.pop(VARIABLE), subprocess.Popen.__init__

    def measured(self, args, *more, **options):
        words = [] if isinstance(args, str) else list(map(str, args))
        if words[1:3] == ["-I", "-S"] and "".join(words[3:4]).endswith(("launch.py", "hook.py")):
            args = [*words[:3], *WITHOUT_SITE, *words[3:]]
        elif "cody" not in words[2:4]:
            return start(self, args, *more, **options)
        options["env"] = {**(options.get("env") or os.environ), VARIABLE: config}
        return start(self, args, *more, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", measured)
        with mock.patch.dict(os.environ, {VARIABLE: config}):
            start_server()
        yield
