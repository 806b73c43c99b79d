"""A scripted model API, for `cody demo` and the tests. It shares no code with what it checks."""
