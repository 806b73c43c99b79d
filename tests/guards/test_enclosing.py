"""The policy at the top of a repository holds for a run in a project below it."""

import itertools

from cody.base.config.project import load_project, trust
from cody.base.config.user import load_config
from cody.base.core.globs import matches, patterns_below
from cody.guards.enclosing import enclosing_content_rules
from tests.guards.project import RULES, discipline
from tests.workers.test_hook import Worker

PATTERNS = ["*.lock", "a", "/a/b/", "a/*/c", "**/b/c", "a/**/c", "/c", "b/a", "!c", "!/a/b/a"]
TOP = f"""\
guard.protected = ["project/src/", "/README.md"]
check.rules = [{{ id = "todo", pattern = "TODO", why = "No.", paths = ["project/src/*.py"] }}]
{discipline("naming", paths=["project/tests/"], pattern="test_")}"""


def test_patterns_name_the_same_files_from_inside_a_folder():
    paths = ["/".join(names) for names in itertools.product(["a", "b", "c", "x.lock"], repeat=2)]
    for patterns, folder in itertools.product(itertools.permutations(PATTERNS, 2), ["a", "a/b"]):
        below = patterns_below(patterns, folder)
        for path in paths:
            assert matches(path, below) == matches(f"{folder}/{path}", patterns), (patterns, path)


def test_a_worker_is_held_to_what_the_top_forbids_and_gains_nothing_that_it_allows(user):
    rules = 'prefix_rule(["make", "db"], "forbidden")\nprefix_rule(["special"], "allow")\n'
    user.git(user.folder, "init", "-q")
    (user.folder / "cody.toml").write_text(TOP)
    (user.folder / RULES).parent.mkdir(parents=True)
    (user.folder / RULES).write_text(rules)
    trust(load_project(user.folder, user.folders), user.folders)

    worker = Worker(user, {"cody.toml": ""}, allowlist=True)

    written = ["src/app.py", "README.md", "tests/other.py", "tests/test_other.py"]
    denied = [worker.denied("Write", file_path=name, content="x") for name in written]
    assert denied == [["protected-path"], [], ["it"], []]
    assert worker.denies(["make db", "special", "ls"]) == ["make db", "special"]
    project = load_project(worker.project, user.folders)
    [rule] = enclosing_content_rules(load_config(user.folders), project)
    assert rule.paths == ["/src/*.py"]
