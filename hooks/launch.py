"""Runs a hook from the `lib` folder beside this one. See `cody.hooks.launch`."""

import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "lib"))

from cody.hooks.launch import main

sys.exit(main())
