"""Runs a hook from the `lib` folder beside this one. See `cody.hooks.launch`.

Most hooks live for milliseconds. Collecting garbage and unloading modules would add a tenth.
"""

import gc
import os
import sys

gc.disable()
sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "lib"))

from cody.hooks.launch import main  # noqa: E402

code = main()
if "site" in sys.modules:  # a library was loaded, and may have something to close
    sys.exit(code)
sys.stdout.flush()
sys.stderr.flush()
os._exit(code)
