"""What reaches a worker while it runs: the user's messages, and the notice to finish."""

MESSAGES = {
    "no_worker": (
        "{run} is an ask or is still queued, so it has no worker to steer. See `cody show {run}`.",
        "{run}은(는) 질의이거나 아직 대기 중이어서 지시할 워커가 없습니다. `cody show {run}`으로 "
        "확인하세요.",
    ),
    "pending": (
        "Sent to run {run}. It arrives at the worker's next step, and the result will say so.",
        "실행 {run}에 보냈습니다. 워커의 다음 단계에서 전달되며, 전달 여부는 결과에 표시됩니다.",
    ),
    "row_missed": (
        "TOO LATE, not taken up; send it again: {text}",
        "너무 늦어 전달되지 않았습니다. 다시 보내세요: {text}",
    ),
    "row_taken": (
        "taken up after {seconds} s: {text}",
        "{seconds}초 뒤 전달됨: {text}",
    ),
    "say_what": (
        "Say what to tell the worker, as in: /cody-steer leave the tests alone",
        "워커에게 전할 말을 적으세요. 예: /cody-steer 테스트는 건드리지 마",
    ),
    "see": ("See `cody show {run}`.", "`cody show {run}`으로 확인하세요."),
    "send_with": (
        'Send it with `cody {verb} {run} "..."`.',
        '`cody {verb} {run} "..."`으로 보내세요.',
    ),
    "step_taken": (
        "The worker took up your message: {text}",
        "워커가 메시지를 받았습니다: {text}",
    ),
    "taken": (
        "The worker of run {run} has taken it up.",
        "실행 {run}의 워커가 메시지를 받았습니다.",
    ),
    "too_late": (
        "Too late: the worker of run {run} has ended, and did not get this. {fix}",
        "실행 {run}의 워커가 이미 끝나 메시지를 전달하지 못했습니다. {fix}",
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
