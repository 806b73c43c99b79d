"""What the check finds in a patch."""

MESSAGES = {
    "secret_file": ("is a file for secrets", "비밀 값을 담는 파일입니다"),
    "agent_settings": (
        "changes an agent's settings, a hook or cody's own policy",
        "에이전트 설정, 훅 또는 cody 정책을 바꿉니다",
    ),
    "git_push": ("pushes to a remote", "원격 저장소로 푸시합니다"),
    "git_add_all": ("stages every file, secrets too", "비밀 값까지 모든 파일을 스테이징합니다"),
    "rm_rf": ("deletes a whole folder without asking", "묻지 않고 폴더 전체를 삭제합니다"),
    "deploy": ("deploys or publishes", "배포하거나 게시합니다"),
    "schtasks": ("changes scheduled tasks", "예약된 작업을 바꿉니다"),
    "reg": ("changes the Windows registry", "Windows 레지스트리를 바꿉니다"),
    "heredoc": ("writes a file by heredoc", "heredoc으로 파일을 씁니다"),
    "sql_drop": ("destroys data in a database", "데이터베이스의 데이터를 삭제합니다"),
    "secret": (
        "holds what looks like a key or a token",
        "키나 토큰으로 보이는 값이 있습니다",
    ),
    "deleted": ("is deleted", "삭제됩니다"),
    "test_removed": ("removes the test {name}", "{name} 테스트를 삭제합니다"),
    "new_test_skips": (
        "a new test is skipped under a condition",
        "새 테스트를 조건에 따라 건너뜁니다",
    ),
    "test_skipped": ("skips tests", "테스트를 건너뜁니다"),
    "review_missing": (
        "a patch of tier {tier} is for a person to read first; then pass --reviewed",
        "{tier} 등급의 패치는 사람이 먼저 읽어야 합니다. 읽은 뒤 --reviewed를 붙이세요",
    ),
    "unsafe_path": (
        "leads out of the repository, or into .git",
        "저장소 밖이나 .git 안을 가리킵니다",
    ),
    "drift": (
        "has changed since the copy; merge with `cody rebase {run}`",
        "사본을 만든 뒤에 바뀌었습니다. `cody rebase {run}` 명령으로 병합하세요",
    ),
    "head_moved": (
        "HEAD has moved since the copy was made.",
        "사본을 만든 뒤에 HEAD가 이동했습니다.",
    ),
    "patch_changed": (
        "the stored patch is not the one that this run showed and tested; `cody rebase "
        "{run}` tests it",
        "저장된 패치가 이 실행에서 보여 주고 테스트한 것과 다릅니다. `cody rebase {run}` "
        "명령으로 테스트하세요",
    ),
    "other_branch": (
        "the task was added on the branch {branch}; `git switch {branch}` first, or `cody apply "
        "{run} --branch NAME`",
        "{branch} 브랜치에서 추가한 작업입니다. 먼저 `git switch {branch}` 명령을 실행하거나 "
        "`cody apply {run} --branch 이름`을 쓰세요",
    ),
}
