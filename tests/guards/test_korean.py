"""With `language = "ko"`, people read the guards in Korean. JSON and workers keep the English."""

import json
import re

from tests.guards.project import FILES, GUARDED, RULES, Project, discipline
from tests.support import KEY

NAMING = discipline("naming", paths=["src/"], pattern="^src/[a-z]+\\.", why="소문자로.")
ENGLISH = re.compile(r"\b(the|is|a|to|of|no)\b", re.IGNORECASE)


def test_denials_and_the_verbs_speak_korean(user):
    user.configure(top='language = "ko"')
    project = Project(user, FILES | GUARDED | {"cody.toml": FILES["cody.toml"] + NAMING})
    user.git(project.root, "init", "-q")
    user.git(project.root, "add", "-A")
    said = []
    for line in (f"git push {KEY}", "rm migrations/001.sql", "echo 'open", "touch src/B.py"):
        assert project.shell(line) in ("deny", "ask")
        said.append(project.reason)
    assert said[1].splitlines()[:2] == [
        "cody가 이 호출을 막았습니다.",
        "migrations/001.sql: 보호된 경로입니다. [protected-path]",
    ]
    said.append(project.witness(attended="0"))
    for verb in (
        ["explain"],
        ["guard", "log"],
        ["guard", "check"],
        ["rules", "explain", "git push"],
    ):
        said.append(user.cody(*verb, cwd=project.root).stdout)
    assert "따옴표가 닫히지 않았습니다" in said[-3]
    project.write({RULES: "prefix_rule([])"})
    for _ in ("compiled", "cached"):
        assert project.shell("ls") == "deny" and "비워 둘 수 없습니다" in project.reason
    for text in [*said, project.reason]:
        assert not ENGLISH.search(re.sub(r"\S*[/\\]\S*", "", text)), text
    logged = user.json("guard", "log", cwd=project.root)
    assert logged["verdicts"][1]["reason"] == "This path is protected."
    assert KEY not in json.dumps(logged) + (user.state / "guard/verdicts.jsonl").read_text("utf-8")
