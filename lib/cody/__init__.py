"""Hand Claude Code tasks to a worker that is paid from prepaid API credit."""

__version__ = "0.1.0"
