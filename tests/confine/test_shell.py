import json
import sys

import pytest

from cody.confine.programs import python_command
from cody.confine.shell import OUTPUT_KEPT, Shell, quoted_for_shell
from cody.confine.variables import isolated_environment
from cody.hooks.wiring import _shell_line
from tests.confine.programs import SLEEP, is_alive, parent_of_a_sleeper, python
from tests.support import KEY, write_files

WORDS = ["a b", "한글", "R&D (x86)", "it's", "a;b^c", "100%", "%PATH%", "a\\%PATH%"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.fixture
def shell(user):
    return Shell(user.home, isolated_environment(user.home, user.home))


def test_both_streams_and_the_exit_code_come_back(shell):
    code = "import os; os.write(1, '성공\\r\\n'.encode()); os.write(2, b'failed\\n'); os._exit(3)"
    finished = shell.run(python(code), 60)
    assert (finished.exit_code, finished.output) == (3, "성공\nfailed\n")
    assert not finished.ok and not finished.could_not_start


def test_quoted_words_pass_the_systems_shell_unchanged(shell):
    write_files(shell.cwd, {"my 도구/echo.py": ECHO})
    words = [sys.executable, "-S", shell.cwd / "my 도구/echo.py", *WORDS]
    finished = shell.run(" ".join(map(quoted_for_shell, words)), 60)
    assert finished.ok and json.loads(finished.output) == WORDS


def test_a_part_of_cody_gets_its_arguments_and_ignores_the_folders_modules(shell, monkeypatch):
    module = f"import json, sys\ndef main(): {ECHO}"
    write_files(shell.cwd, {"내 lib/part.py": module, "json.py": "raise SystemExit(9)"})
    monkeypatch.syspath_prepend(shell.cwd / "내 lib")
    words = [*WORDS, '{"a": "\\"b"}', "", "%PATH%", "ends\\"]
    assert json.loads(shell.run(python_command("part", *words), 60).output) == words


def test_only_the_end_of_a_flood_is_kept_with_keys_masked(shell):
    code = f"print('x' * {4 * OUTPUT_KEPT}); print({KEY!r}); print('end')"
    output = shell.run(python(code), 60).output
    assert OUTPUT_KEPT - 100 < len(output) <= OUTPUT_KEPT
    assert output.endswith("\nend\n") and KEY not in output


def test_a_time_limit_ends_the_command(shell):
    finished = shell.run(python(SLEEP), 0.1)
    assert finished.exit_code is None and not finished.ok


def test_a_stop_ends_the_command_and_its_child(shell):
    ready = shell.cwd / "ready"
    command = parent_of_a_sleeper(then="import time; open('ready', 'w'); time.sleep(120)")
    finished = Shell(shell.cwd, shell.env, should_stop=ready.exists).run(command, 60)
    assert finished.exit_code is None and not is_alive(int(finished.output))


@pytest.mark.parametrize("name", ["missing.exe", "text.exe"])
def test_what_is_no_program_could_not_start(shell, name):
    write_files(shell.cwd, {"text.exe": "no program"})
    (shell.cwd / "text.exe").chmod(0o755)
    assert shell.run([str(shell.cwd / name)], 60).could_not_start


def test_output_is_utf_8_under_any_code_page_and_other_bytes_are_replaced(shell):
    printing = python("import os; print('\\ud1b5\\uacfc', flush=True); os.write(1, b'\\xff\\r\\n')")
    printing.remove("-I")  # which would hide cody's variable from it
    assert shell.run(printing, 60).output == "통과\n\ufffd\n"


def test_cmd_exe_gets_no_variable_and_no_second_command_from_a_folders_name(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert quoted_for_shell("C:\\%TEMP%\\R&D") == '"C:\\%%cd:~,%TEMP%%cd:~,%\\R&D"'
    assert quoted_for_shell("C:\\") == '"C:\\\\"'
    assert _shell_line(["C:/R&D/python.exe", "-I", "a b"]) == '"C:/R&D/python.exe" -I "a b"'
