"""Landing several patches at once."""

MESSAGES = {
    "damaged": (
        "The stored patch of run {run} is damaged. Discard it with `cody discard {run}`.",
        "실행 {run}의 저장된 패치가 손상되었습니다. `cody discard {run}` 명령으로 버리세요.",
    ),
}
