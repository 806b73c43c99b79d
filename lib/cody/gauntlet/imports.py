"""The lines of a source file that only import other code."""

from __future__ import annotations

import re

_NAMES = r"(?:\{[^{}]{0,5000}\}|\([^()]{0,5000}\))"  # a list of them may take several lines
_IMPORT = re.compile(
    rf"""^[ \t]*(?:
        (?:from\ \S+\ )?import\ [^{{(\n]*{_NAMES}?  # Python, JavaScript, Go, Java
        |export\ (?:type\ )?(?:{_NAMES}|\*[\w ]*)\ from\b
        |(?:const|let|var)\ (?:{_NAMES}|[\w$]+)\ *=\ *require\(
        |(?:pub\ )?use\ [\w:\\]+{_NAMES}?  # Rust, PHP
        |\#include\b|using\ [\w.]+;|package\ [\w.]+;?$|require(?:_relative)?\ ['"]
    ).*""",
    re.MULTILINE | re.VERBOSE,
)


def without_imports(text: str) -> list[str]:
    """The file's lines, with those of its imports left empty."""
    return _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
