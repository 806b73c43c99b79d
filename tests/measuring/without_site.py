"""`python -I -S without_site.py PACKAGES SCRIPT...` measures a script that still has no library."""

import importlib
import runpy
import sys

sys.path.append(sys.argv[1])
importlib.import_module("coverage").process_startup()
sys.path.pop()
sys.modules.pop("site", None)
del sys.argv[:2]
runpy.run_path(sys.argv[0], run_name="__main__")
