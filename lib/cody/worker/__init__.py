"""The `claude` program: its command line, its stream, and the worker's own hook."""
