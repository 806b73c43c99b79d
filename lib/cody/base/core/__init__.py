"""Standard library only, and cheap to import: the hooks live on this package.

Modules that a hook loads avoid `typing`, `dataclasses` and `pathlib` at run time. Each of those
costs about as much as starting Python.
"""
