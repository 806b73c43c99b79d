"""The question before the model calls a verb that needs the user's word, and each effect."""

MESSAGES = {
    "question": (
        "`{command}` {effect}. Only you can allow that.",
        "`{command}`: {effect}. 허용할까요?",
    ),
    "files": ("changes your files", "내 파일을 바꿉니다"),
    "sharing": ("changes which ledger counts your money", "내 돈을 기록하는 원장을 바꿉니다"),
    "cap": ("changes what a member may spend", "멤버의 지출 한도를 바꿉니다"),
    "force": ("changes your files in spite of a failed check", "검사 실패를 무시하고 적용합니다"),
    "old_failures": (
        "lets a patch pass while tests fail that failed before too",
        "전에도 실패하던 테스트가 남아 있어도 패치를 통과시킵니다",
    ),
    "review": ("applies a patch as reviewed by you", "내가 검토한 것으로 하고 적용합니다"),
    "setup": (
        "runs that setup command with the network",
        "네트워크를 열고 setup을 실행합니다",
    ),
    "setup_patch": (
        "runs setup, with the network, on code that a worker wrote",
        "워커가 쓴 코드에 네트워크를 열고 setup을 실행합니다",
    ),
    "delete": ("deletes work that was paid for", "비용을 들인 작업을 지웁니다"),
    "trust": ("lets this project run commands", "이 프로젝트의 명령 실행을 허용합니다"),
    "balance": ("changes the balance on record", "장부의 잔액을 바꿉니다"),
    "settings": ("changes cody's settings or key", "cody의 설정이나 키를 바꿉니다"),
    "live": ("spends credit on a test run", "시험 실행에 크레딧을 씁니다"),
    "emergency": ("may spend below your floor", "하한 아래까지 쓸 수 있습니다"),
    "queue": ("spends credit on every queued task", "대기열의 모든 작업에 크레딧을 씁니다"),
    "schedule": (
        "spends credit on queued tasks every hour",
        "매시간 대기열의 작업에 크레딧을 씁니다",
    ),
    "page": (
        "prints an address that lets its holder apply patches and spend",
        "패치 적용과 지출이 가능한 페이지의 주소를 출력합니다",
    ),
    "test_changes": (
        "accepts that the patch changes what tests expect",
        "패치가 테스트의 기대값을 바꾸는 것을 받아들입니다",
    ),
    "push": (
        "pushes a branch, and opens a pull request in your name",
        "브랜치를 푸시하고 내 이름으로 풀 리퀘스트를 엽니다",
    ),
    "lesson": (
        "changes what every later worker is told",
        "이후 모든 워커가 받는 지시를 바꿉니다",
    ),
    "strangers": (
        "hands the comments of people without write access to a worker",
        "쓰기 권한이 없는 사람의 의견을 워커에게 전달합니다",
    ),
    "packages": (
        "installs the packages that a worker asks for, and runs their code",
        "워커가 요청하는 패키지를 설치하고 그 코드를 실행합니다",
    ),
}
