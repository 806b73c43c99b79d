"""Runs a hook from the `lib` folder beside this one. See `cody.hooks.launch`.

Most hooks live for milliseconds. Collecting garbage and unloading modules would add a tenth.
"""

import gc
import os
import sys

PLUGIN = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LIB = os.path.join(PLUGIN, "lib")

gc.disable()
sys.path.insert(0, LIB)

# The installer passes the folders. Without them, this may be any Python that is on PATH.
_command = os.path.join(os.path.dirname(sys.executable), "cody.exe" if os.name == "nt" else "cody")
if sys.argv[2:3] != ["--folders"] and not os.path.exists(_command):
    from cody.hooks.marketplace import hand_over

    hand_over(PLUGIN)

from cody.hooks.launch import main  # noqa: E402

code = main()
if "site" in sys.modules:  # a library was loaded, and may have something to close
    sys.exit(code)
sys.stdout.flush()
sys.stderr.flush()
os._exit(code)
