"""Claude Code: its command line, its stream and its meter."""
