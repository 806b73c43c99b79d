"""Runs as `sitecustomize` in a project's own Python, from 3.8, while cody tests it.

It has unittest write a JUnit report, and marks the watched lines that run. It imports little,
and nothing of cody's.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import FrameType, ModuleType
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
MARKS = "__cody_marks__"
_BLOCKS = ("body", "orelse", "finalbody")


def statements_by_line(tree: ast.Module) -> dict[int, ast.stmt]:
    """The statement that runs each line. Docstrings and code for type checkers have none."""
    import ast

    owners: dict[int, ast.stmt | None] = {}
    inert: list[ast.stmt] = []
    for node in ast.walk(tree):  # outer before inner
        if isinstance(node, ast.stmt):
            first = min(it.lineno for it in [node, *getattr(node, "decorator_list", ())])
            owner = None if _is_inert(node) else node
            owners.update(dict.fromkeys(range(first, (node.end_lineno or first) + 1), owner))
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test)[:100]:
            inert += node.body
    for node in inert:
        owners.update(dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1)))
    return {line: owner for line, owner in owners.items() if owner}


def _is_inert(node: ast.stmt) -> bool:
    import ast

    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
    return is_text or is_future or isinstance(node, (ast.Global, ast.Nonlocal))


def _marks_by_statement(tree: ast.Module, marks: dict[str, int]) -> dict[ast.stmt, list[int]]:
    """A watched line that belongs to no statement counts as run once its file has loaded."""
    owners = statements_by_line(tree)
    found: dict[ast.stmt, list[int]] = {}
    for line, mark in marks.items():
        if int(line) in owners:
            found.setdefault(owners[int(line)], []).append(mark)
        else:
            _shared_marks()[mark] = 1
    return found


def _with_markers(tree: ast.Module, marks: dict[str, int]) -> ast.Module:
    """Put an assignment to its marks before each watched statement."""
    import ast

    def marker(statement: ast.stmt) -> ast.stmt:
        line = " = ".join([*(f"{MARKS}[{mark}]" for mark in watched[statement]), "1"])
        made = ast.parse(line).body[0]
        for node in ast.walk(made):
            ast.copy_location(node, statement)
        return made

    watched = _marks_by_statement(tree, marks)
    for node in list(ast.walk(tree)):
        for block in (getattr(node, name, None) for name in _BLOCKS):
            if isinstance(block, list):
                for at in reversed([at for at, it in enumerate(block) if it in watched]):
                    block.insert(at, marker(block[at]))
    return tree


def _shared_marks() -> Any:
    return getattr(sys.modules["builtins"], MARKS)


def _watched_file(path: str, plan: list[Any]) -> tuple[ast.Module, dict[str, int]] | None:
    """A file is known by its content, since the tests may import an installed copy of it."""
    named = [it for it in plan if it["name"] == os.path.basename(path)]
    if not named or not os.path.isfile(path):
        return None
    import ast
    import hashlib

    with open(path, "rb") as file:
        content = file.read()
    same = [it["marks"] for it in named if it["digest"] == hashlib.sha256(content).hexdigest()]
    return (ast.parse(content, path), same[0]) if same else None


def _watch_lines() -> None:
    if os.path.getsize(os.path.join(HERE, "plan.json")) <= len("[]"):
        return
    import json
    import mmap

    with open(os.path.join(HERE, "plan.json"), "rb") as text:
        plan = json.load(text)
    with open(os.path.join(HERE, "marks"), "r+b") as file:
        setattr(sys.modules["builtins"], MARKS, mmap.mmap(file.fileno(), 0))
    _shared_marks()[0] = 1
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if watched := _watched_file(str(loader.path), plan):
            return compile(_with_markers(*watched), loader.path, "exec", dont_inherit=True)
        return usual(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]
    if script := _watched_file(getattr(sys, "argv", [""])[0], plan):
        _trace_script(_marks_by_statement(*script))


def _trace_script(watched: dict[ast.stmt, list[int]]) -> None:
    """Python compiles a script without any loader, so its lines are traced."""
    import ast

    marks: dict[int, list[int]] = {}
    for statement, own in watched.items():
        for line in {getattr(node, "lineno", 0) for node in ast.walk(statement)}:
            marks.setdefault(line, []).extend(own)

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals.get("__name__") != "__main__":
            return None
        for mark in marks.get(frame.f_lineno, ()):
            _shared_marks()[mark] = 1
        return trace

    sys.settrace(trace)


def _report_unittest(runner: Any) -> None:
    """Have the outermost run of unittest's runner write a report."""
    results: Any = sys.modules["unittest.result"].TestResult
    usual_run, usual_success = runner.run, results.addSuccess

    def add_success(result: Any, test: Any) -> None:
        vars(result).setdefault("cody_passed", []).append(test.id())
        usual_success(result, test)

    def run(self: Any, tests: Any) -> Any:
        if _is_inside_a_test():
            return usual_run(self, tests)
        os.environ["CODY_IN_TEST"] = "1"
        try:
            result = usual_run(self, tests)
        finally:
            os.environ["CODY_IN_TEST"] = ""
        _write_report(result)
        return result

    runner.run, results.addSuccess = run, add_success


def _write_report(result: Any) -> None:
    from xml.etree.ElementTree import Element, ElementTree, SubElement

    suite = Element("testsuite")
    for name in getattr(result, "cody_passed", ()):
        SubElement(suite, "testcase", name=name)
    skipped = [test for test, _ in (*result.skipped, *result.expectedFailures)]
    failed = [test for test, _ in (*result.failures, *result.errors)] + result.unexpectedSuccesses
    for tag, tests in (("skipped", skipped), ("failure", failed)):
        for test in tests:
            name = getattr(test, "test_case", test).id()  # a subtest counts as its test
            module = name.partition("unittest.loader._FailedTest.")[2]
            case = SubElement(suite, "testcase", name=module or name)
            SubElement(case, tag, message="collection failure" if module else "")
    ElementTree(suite).write(os.path.join(HERE, f"unittest-{os.urandom(4).hex()}.xml"), "utf-8")


def _is_inside_a_test() -> bool:
    return bool(os.environ.get("CODY_IN_TEST") or os.environ.get("PYTEST_CURRENT_TEST"))


def _await_unittest() -> None:
    usual = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        usual(loader, module)
        _report_unittest(module.TextTestRunner)

    def choose(loader: SourceFileLoader) -> Any:
        # Any other module loads with no frame of this file above it, which warnings would blame.
        is_runner = getattr(loader, "name", "") == "unittest.runner"
        return (exec_module if is_runner else usual).__get__(loader)

    SourceFileLoader.exec_module = property(choose)  # type: ignore[assignment]


def _run_the_projects_own() -> None:
    others = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    os.environ["CODY_REPORT"] = "nested" if _is_inside_a_test() else f"pytest-{os.getpid()}"
    try:
        _watch_lines()
    except (OSError, ValueError, SyntaxError):  # the lines then count as not run
        sys.settrace(None)
    _await_unittest()
    _run_the_projects_own()
