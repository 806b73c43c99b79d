"""What the session's model does after a command that a hook has handed it."""

MESSAGES = {
    "attended": (
        "It returns at once, and cody wakes you with the result, so do not wait or poll. Only the "
        "user applies the patch, with /cody-apply.",
        "명령은 바로 끝나고, 결과가 나오면 cody가 알려 주므로 기다리거나 조회하지 마세요. 패치는 "
        "사용자가 /cody-apply로 적용합니다.",
    ),
    "unattended": (
        "While it exits with 4, the run goes on: repeat `cody wait ID --timeout {seconds}`. Then "
        "report the result. Only the user applies the patch.",
        "종료 코드가 4이면 아직 실행 중이니 `cody wait ID --timeout {seconds}`을 반복한 뒤 결과를 "
        "보고하세요. 패치는 사용자가 적용합니다.",
    ),
    "add_test": (
        "This project has no trusted test command: add `--test 'COMMAND'`, with the command that "
        "runs its tests.",
        "이 프로젝트에는 신뢰된 테스트 명령이 없습니다. 테스트를 실행하는 명령을 `--test "
        "'명령'`으로 덧붙이세요.",
    ),
}
