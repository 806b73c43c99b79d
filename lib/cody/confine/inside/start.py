"""Starts a command with the variables and in the folder that a JSON file names."""

import json
import os
import subprocess
import sys

if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        order = json.load(file)
    # The sandbox's own variables lead to its proxy.
    own = {name: os.environ[name] for name in os.environ if name.upper().endswith("_PROXY")}
    command, env = order["command"], {**order["env"], **own}
    os.environ["PATH"] = env.get("PATH", os.defpath)
    try:
        code = subprocess.call(command, shell=isinstance(command, str), cwd=order["cwd"], env=env)
    except OSError as error:
        print(error)
        code = 127  # as a shell does for a command that cannot start
    # srt would take a command that a signal has ended for one that succeeded.
    sys.exit(code if code >= 0 else 128 - code)
