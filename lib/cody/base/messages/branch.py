"""Writing patches to a new branch."""

MESSAGES = {
    "no_commit": (
        "{root} has no commit to start a branch from. Commit your files, or leave out --branch.",
        "{root}에 브랜치를 시작할 커밋이 없습니다. 파일을 커밋하거나 --branch를 빼세요.",
    ),
    "bad_name": (
        "git does not allow {name!r} as a branch name. Use one like cody/fix-parser.",
        "git은 {name!r}을(를) 브랜치 이름으로 허용하지 않습니다. cody/fix-parser처럼 지으세요.",
    ),
    "exists": (
        "The branch {name} exists already. Choose a new name.",
        "{name} 브랜치가 이미 있습니다. 새 이름을 고르세요.",
    ),
    "no_identity": (
        "git does not know who you are. Set user.name and user.email.",
        "git에 사용자 정보가 없습니다. user.name과 user.email을 설정하세요.",
    ),
    "needs_uncommitted": (
        "Run {run} needs work in {paths} that HEAD does not have, so no branch was written. "
        "Commit that work first, or leave out --branch.",
        "실행 {run}에는 HEAD에 없는 {paths}의 작업이 필요해 브랜치를 만들지 않았습니다. "
        "그 작업을 먼저 커밋하거나 --branch를 빼세요.",
    ),
    "untested_without": (
        "The tests ran with your uncommitted work, which the branch does not have.",
        "테스트는 커밋하지 않은 작업과 함께 실행했지만, 브랜치에는 그 작업이 없습니다.",
    ),
    "place": ("the new branch {name}", "새 브랜치 {name}"),
    "written": ("written to the branch {name}", "{name} 브랜치에 기록됨"),
    "next": (
        "git push -u origin {name}\ngh pr create --fill --head {name}",
        "git push -u origin {name}\ngh pr create --fill --head {name}",
    ),
}
