"""The lines of a source file that could be shared: no imports, docstrings or overloads."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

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


def code_lines(path: str, text: str) -> list[str]:
    """The file's lines, with the others left empty."""
    lines = _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
    left_out = {*_python_declarations(text)} if path.endswith(".py") else set()
    return ["" if number in left_out else line for number, line in enumerate(lines, 1)]


def _python_declarations(text: str) -> Iterator[int]:
    """The line numbers of docstrings and of `@overload` signatures."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would be about the user's code
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            yield from range(node.lineno, (node.end_lineno or 0) + 1)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _is_overload(node):
            yield from range(node.decorator_list[0].lineno, (node.end_lineno or 0) + 1)


def _is_overload(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(ast.unparse(it).split(".")[-1] == "overload" for it in function.decorator_list)
