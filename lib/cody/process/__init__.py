"""Starting, confining and ending trees of processes."""
