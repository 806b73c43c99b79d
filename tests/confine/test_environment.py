import json
import os
import subprocess
import sys
from pathlib import Path

from cody.confine import seatbelt
from cody.confine.access import Confinement
from cody.confine.variables import isolated_environment, without_secrets
from tests.confine.programs import python
from tests.support import KEY

LOOK = """
import json, os, socket, tempfile
socket.socket().close()  # on Windows this fails without SYSTEMROOT
print(json.dumps([os.path.expanduser("~"), tempfile.gettempdir(), dict(os.environ)]))
"""


def test_untrusted_code_gets_its_own_places_and_only_the_named_variables(user):
    os.environ.update(GITHUB_TOKEN="secret", DATABASE_URL="wanted", JAVA_HOME="java")
    home, temp = user.folder / "집", user.folder / "임시"
    for folder in (home, temp, user.home / ".cargo"):
        folder.mkdir()
    env = isolated_environment(home, temp, ["DATABASE_URL", "UNSET"])
    *places, seen = json.loads(subprocess.check_output(python(LOOK), env=env))
    assert list(map(Path, places)) == [home, temp]
    assert (seen["DATABASE_URL"], seen["JAVA_HOME"]) == ("wanted", "java")
    assert Path(seen["CARGO_HOME"]) == user.home / ".cargo"
    assert not {"GITHUB_TOKEN", "UNSET", "GOPATH", "CLAUDE_CONFIG_DIR"} & seen.keys()


def test_the_users_own_programs_get_all_but_the_values_that_hold_a_key(user):
    os.environ.update(ANY_NAME=f"Bearer {KEY}", EDITOR="vi")
    assert without_secrets().items() ^ os.environ.items() == {("ANY_NAME", f"Bearer {KEY}")}


def test_no_input_at_all_is_not_taken_for_a_terminal(user):
    command = [sys.executable, "-I", "-m", "cody", "guard", "witness"]
    done = subprocess.run(command, cwd=user.home, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 2 and b"Only a person" in done.stderr


def test_in_the_seatbelt_profile_the_deepest_path_comes_last(user):
    copy = user.state / "copy"
    rules = copy / "rules (v1)"
    rules.mkdir(parents=True)
    confinement = Confinement(
        "seatbelt", writable=[copy], hidden=[user.home / "gone", user.state], readable=[rules]
    )
    lines = seatbelt.profile(confinement, ()).splitlines()
    assert "(deny network*)" in lines[0] and "(deny file-write* file-read-data)" in lines[1]
    assert [line.replace("\\\\", "\\") for line in lines if str(user.state) in line] == [
        f'(deny file-read-data file-write* (subpath "{user.state}"))',
        f'(allow file-read-data file-write* (subpath "{copy}"))',
        f'(allow network-bind (local unix-socket (subpath "{copy}")))',
        f'(allow network-outbound (remote unix-socket (subpath "{copy}")))',
        f'(allow file-read-data (subpath "{rules}"))',
        f'(deny file-write* (subpath "{rules}"))',
    ]
