"""Starting, confining and ending trees of processes."""


def tree_mark(name: str) -> str:
    """The environment variable that every process of the named tree inherits."""
    return "CODY_TREE_" + name.upper().replace("-", "_")
