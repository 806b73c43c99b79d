"""What reaches a worker while it runs: the user's messages, and the notice to finish."""

MESSAGES = {
    "row_missed": (
        "TOO LATE, never taken up: {text}",
        "너무 늦어 전달되지 않음: {text}",
    ),
    "row_taken": (
        "taken up after {seconds} s: {text}",
        "{seconds}초 뒤 전달됨: {text}",
    ),
    "step_taken": (
        "The worker took up your message: {text}",
        "워커가 메시지를 받았습니다: {text}",
    ),
    "wrapped_up_budget": (
        "The budget was nearly used up, so the worker was told to finish. Work may be left.",
        "예산이 거의 소진되어 워커에게 마무리하라고 알렸습니다. 남은 작업이 있을 수 있습니다.",
    ),
    "wrapped_up_time": (
        "The time was nearly up, so the worker was told to finish. Work may be left.",
        "제한 시간이 다 되어 워커에게 마무리하라고 알렸습니다. 남은 작업이 있을 수 있습니다.",
    ),
}
