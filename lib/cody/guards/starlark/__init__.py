"""The part of Starlark that rule files use. A file is parsed and its tree walked, never run."""
