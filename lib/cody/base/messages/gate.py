"""How the gate sends the model to `cody`. The user sees it in red, so it is short."""

MESSAGES = {
    "intro": (
        "Run this with Bash instead (API credit: {room} free, {target}, at most {budget}):",
        "대신 Bash로 실행하세요 (API 크레딧: 하한 위 여유 {room} · {target} · 최대 {budget}):",
    ),
    "do_not_wait": ("Do not wait: cody wakes you.", "기다리지 마세요. cody가 알려 줍니다."),
    "keep_waiting": (
        "While it exits with 4, repeat `cody wait ID --timeout {seconds}`.",
        "종료 코드가 4이면 `cody wait ID --timeout {seconds}`을 반복하세요.",
    ),
    "background": ("Set run_in_background.", "run_in_background로 실행하세요."),
    "long_timeout": ("Give Bash its longest timeout.", "Bash의 timeout을 최대로 주세요."),
    "add_context": (
        "First add what the worker needs from that conversation to the file.",
        "그 대화에서 워커에게 필요한 내용을 먼저 파일에 덧붙이세요.",
    ),
    "add_test": (
        "Add `--test 'COMMAND'` with this project's test command.",
        "이 프로젝트의 테스트 명령을 `--test '명령'`으로 덧붙이세요.",
    ),
    "escape": (
        "[subscription] in the prompt skips cody.",
        "프롬프트에 [구독]을 넣으면 cody를 건너뜁니다.",
    ),
}
