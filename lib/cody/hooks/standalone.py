"""The launcher for hooks that `cody init` wires into a host. See `cody.hooks.launch`."""

import os
import sys

if __name__ == "__main__":
    # Last, so that nothing beside the package shadows the standard library.
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    from cody.hooks.launch import main

    sys.exit(main())
