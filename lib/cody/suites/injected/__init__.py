"""Code that runs inside a project's own Python and Node while cody tests it."""
