"""The `claude` command line, its stream, the meter, and the worker's own hook."""
