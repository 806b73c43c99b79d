"""The state of the credit."""

MESSAGES = {
    "kind_plan": ("plan", "플랜"),
    "kind_purchased": ("purchased", "구매"),
    "label_route": ("route", "경로"),
    "label_floor": ("floor", "하한"),
    "label_held": ("held", "예약금"),
    "label_today": ("today", "오늘"),
    "label_expires": ("expires", "만료"),
    "label_expired": ("expired", "만료됨"),
    "label_outlook": ("outlook", "전망"),
    "label_anchor": ("anchor", "보정"),
    "label_warning": ("warning", "경고"),
    "label_next": ("next", "다음"),
    "why_cap": ("your cap in the shared ledger is reached", "공유 원장의 내 한도에 도달했습니다"),
    "why_away": ("the shared ledger is away", "공유 원장에 연결할 수 없습니다"),
    "why_floor": ("the floor is reached", "하한에 도달했습니다"),
    "why_off": ("cody is switched off", "cody가 꺼져 있습니다"),
    "why_not_set_up": ("no credit is set up", "크레딧을 설정하지 않았습니다"),
    "why_no_key": ("there is no API key", "API 키가 없습니다"),
    "why_not_started": ("the cycle has not started", "주기가 아직 시작되지 않았습니다"),
    "why_expired": ("the credit has expired", "크레딧이 만료되었습니다"),
    "why_key_rejected": (
        "blocked, since the API rejected the key",
        "API가 키를 거부해 차단되었습니다",
    ),
    "why_empty": (
        "blocked, since the API says that the balance is empty",
        "API가 잔액이 없다고 응답해 차단되었습니다",
    ),
    "why_spend_limit": (
        "blocked, since a spend limit is reached",
        "지출 한도에 도달해 차단되었습니다",
    ),
    "why_host": (
        "plan credit does not cover this host",
        "플랜 크레딧은 이 호스트에서 쓸 수 없습니다",
    ),
    "days": ("{n:day|days}", "{n}일"),
    "hours": ("{n:hour|hours}", "{n}시간"),
    "minutes": ("{n:minute|minutes}", "{n}분"),
    "not_a_time": (
        "{typed!r} is not a time. Write one like 2027-01-15, today, 36h or 7d.",
        "{typed!r}은(는) 시각이 아닙니다. 2027-01-15, today, 36h, 7d처럼 적으세요.",
    ),
    "disk": (
        "Copies and logs of runs take {size}, and {free} is free. See what can go with `cody "
        "clean --older-than-days 7`.",
        "실행의 사본과 로그가 {size}를 차지하고, 남은 공간은 {free}입니다. `cody clean "
        "--older-than-days 7`로 지울 수 있는 것을 확인하세요.",
    ),
    "next_burn": (
        'Use the credit before it expires: `cody run "a task"`.',
        '만료되기 전에 크레딧을 쓰세요: `cody run "작업"`.',
    ),
    "next_anchor": (
        "Give the balance from the Console's Billing page: `cody ledger anchor USD`.",
        "Console의 Billing 페이지에 나온 잔액을 입력하세요: `cody ledger anchor USD`.",
    ),
    "next_task": (
        'Hand over a task with `cody run "a task"`.',
        '`cody run "작업"`으로 작업을 맡기세요.',
    ),
    "unsent": (
        "{n:notice|notices} will be tried again: {problem}.",
        "알림 {n}건을 다시 보낼 예정입니다: {problem}.",
    ),
    "estimated": (" (estimated)", " (추정)"),
    "headline": ("{balance} of {grant} {kind} credit", "{kind} 크레딧 {grant} 중 {balance}"),
    "open": ("API: {free} is free above the floor", "API: 하한까지 {free} 여유"),
    "closed": ("subscription: {why}", "구독: {why}"),
    "burn_floor": ("{floor} in the burn window", "소진 창에서 {floor}"),
    "emergency_floor": ("{floor}; {lower} in an emergency", "{floor}, 비상시 {lower}"),
    "against_pace": ("{spent} against a pace of {pace}", "{spent} (하루 권장 {pace})"),
    "in_emergencies": ("{spent}; {part} of it in emergencies", "{spent}, 그중 비상 {part}"),
    "never": ("never", "없음"),
    "expires": ("{at}, with {left} left", "{at}, {left} 남음"),
    "outlook": (
        "at {rate} a day, {unused} will expire unused",
        "하루 {rate}씩 쓰면 {unused}가 쓰이지 않고 만료됩니다",
    ),
    "no_anchor": ("none in this cycle", "이번 주기에는 없음"),
    "ago": ("{age} ago", "{age} 전"),
    "more_runs": (
        "and more: `cody runs --status {status}`",
        "더 보기: `cody runs --status {status}`",
    ),
    "empty_topup": (
        "A top-up of $0 adds nothing. Give the amount that was added.",
        "$0은 충전할 수 없습니다. 충전한 금액을 입력하세요.",
    ),
    "label_backlog": ("backlog", "백로그"),
    "backlog": ("{n:task|tasks}, likely to cost {cost}", "작업 {n}건, 예상 비용 {cost}"),
    "no_backlog": ("empty", "비어 있음"),
    "backlog_short": (
        "too short by {left}: add work with `cody queue add --when spare`",
        "{left}만큼 모자랍니다. `cody queue add --when spare`로 작업을 추가하세요",
    ),
    "next_small_budget": (
        'The usual budget does not fit. Try `cody run "a task" --budget {most}`, or add credit.',
        '기본 예산만큼 남아 있지 않습니다. `cody run "작업" --budget {most}` 명령을 쓰거나'
        " 크레딧을 충전하세요.",
    ),
    "no_tier": (
        "no tier fits: {free} is free, and the smallest budget is {least}",
        "맞는 티어 없음: 여유는 {free}, 가장 작은 예산은 {least}",
    ),
    "headline_above": ("{balance} of {kind} credit", "{kind} 크레딧 {balance}"),
    "rests": (
        "spending rests at the {floor} floor, outside the burn window",
        "소진 창 밖에서는 하한 {floor}에서 지출이 멈춥니다",
    ),
    "label_landed": (
        "landed",
        "반영",
    ),
    "landed": (
        "{name}: {n:,} of {of:,} in 30 days, {each} each",
        "{name}: 30일간 {of:,}건 중 {n:,}건, 건당 {each}",
    ),
}
