"""Setting up a plugin that came from a marketplace."""

MESSAGES = {
    "one_step": (
        "cody needs one step before it works: type /cody-setup.",
        "cody를 쓰려면 한 단계가 더 필요합니다. /cody-setup을 입력하세요.",
    ),
    "updated": (
        "The cody plugin was updated. Type /cody-setup to start using it; until then the earlier "
        "version runs.",
        "cody 플러그인이 업데이트되었습니다. /cody-setup을 입력하면 적용되며, 그때까지는 이전 "
        "버전이 실행됩니다.",
    ),
    "unguarded": (
        "This project is guarded, and cody's guard cannot run yet. The user can type /cody-setup.",
        "보호 중인 프로젝트이지만 cody 가드를 아직 실행할 수 없습니다. 사용자가 /cody-setup을 "
        "입력해야 합니다.",
    ),
    "failed": (
        "Mend that, and type /cody-setup again.",
        "위 문제를 해결한 뒤 /cody-setup을 다시 입력하세요.",
    ),
    "ready": (
        "cody is ready. Type /cody-run and a task, or /cody-status.",
        "cody가 준비되었습니다. /cody-run과 작업을 입력하거나 /cody-status를 입력하세요.",
    ),
    "give_key": (
        "cody is installed. Now give it your credit and key, in a terminal of your own:\n  "
        "{command} setup\nNever type the key into this conversation. Then type /cody-run and a "
        "task.",
        "cody를 설치했습니다. 이제 별도의 터미널에서 크레딧과 키를 입력하세요:\n  {command} "
        "setup\n키는 절대 이 대화에 입력하지 마세요. 그다음 /cody-run과 작업을 입력하세요.",
    ),
    "old_click": (
        "This version of click cannot complete in {shell}. Upgrade cody's packages.",
        "이 버전의 click은 {shell} 자동 완성을 지원하지 않습니다. cody의 패키지를 "
        "업그레이드하세요.",
    ),
}
