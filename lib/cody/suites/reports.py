"""Reads the tests out of a report: JUnit XML, or the JSON that Jest and Vitest write."""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

TestOutcome = Literal["passed", "failed", "skipped", "unloaded"]
_COLLECTING = ("collection failure", "collection skipped")


class Case(NamedTuple):
    name: str
    outcome: TestOutcome  # a file or a package that does not load is "unloaded"


def junit_cases(text: str, root: Path) -> list[Case]:
    """A test of a Python file gets pytest's name for it. Raises on text that is not XML."""
    exists = cache(lambda path: os.path.isfile(root / path))
    outcomes: dict[str, TestOutcome] = {}
    for element in ElementTree.fromstring(text).iter("testcase"):
        group, test = element.get("classname", ""), element.get("name") or "?"
        is_whole_file = any(child.get("message") in _COLLECTING for child in element)
        parts = (test if is_whole_file else group).split(".")
        ends = range(len(parts), 0, -1)
        if end := next((end for end in ends if exists("/".join(parts[:end]) + ".py")), 0):
            inside = [] if is_whole_file else [*parts[end:], test]
            name = "::".join(["/".join(parts[:end]) + ".py", *inside])
        else:
            name = f"{group}.{test}".lstrip(".")
        # Subtests and a failing teardown repeat a test's name.
        if outcomes.get(name) != "failed":
            outcomes[name] = _junit_outcome(element, is_whole_file)
    return [Case(name, outcome) for name, outcome in outcomes.items()]


def _junit_outcome(element: ElementTree.Element, is_whole_file: bool) -> TestOutcome:
    tags = {child.tag for child in element}
    if tags & {"failure", "error"}:
        return "unloaded" if is_whole_file else "failed"
    return "skipped" if "skipped" in tags else "passed"


def jest_cases(text: str, root: Path) -> list[Case]:
    """Raises on text that is not such a report."""
    cases = []
    for file in json.loads(text)["testResults"]:
        path = file["name"].removeprefix(f"{root}{os.sep}").removeprefix(f"{root.as_posix()}/")
        path = path.replace("\\", "/")
        tests = file["assertionResults"]
        for test in tests:
            name = " > ".join(filter(None, [path, *test["ancestorTitles"], test["title"]]))
            is_settled = test["status"] in ("passed", "failed")
            cases.append(Case(name, test["status"] if is_settled else "skipped"))
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            cases.append(Case(path, "unloaded"))
    return cases
