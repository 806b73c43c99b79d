"""The tail and the status line. Each reason of a closed route has an entry of its name."""

MESSAGES = {
    "context": (
        "[Context] {share} ({tokens:,} / {window:,} tokens)",
        "[컨텍스트] {share} ({tokens:,} / {window:,} 토큰)",
    ),
    "ctx": ("ctx {share}", "컨텍스트 {share}"),
    "floor": ("floor", "하한"),
    "estimate": ("est.", "추정"),
    "today": ("today {cost}", "오늘 {cost}"),
    "fallback": ("on subscription ({reason})", "구독 폴백 중({reason})"),
    # Korean names the day alone: `.0` prints nothing of the month.
    "burn": ("burn window (until {month} {day} {time})", "소진 창(~{day}일 {time}){month:.0}"),
    "emergency_now": ("emergency API in use ({n})", "비상 API 중({n}건)"),
    "emergency_today": ("emergency today {cost}", "비상 오늘 {cost}"),
    "questions": ("questions waiting: {n}", "질문 대기 {n}건"),
    "running": ("{n} running {cost}", "실행 {n}건 {cost}"),
    "waiting": ("{n} waiting {cost} /cody-questions", "답변 대기 {n}건 {cost} /cody-questions"),
    "expired": ("expired", "만료"),
    "cap": ("cap", "내 한도"),
    "minutes_old": ("as of {n} min ago", "{n}분 전 기준"),
    "hours_old": ("as of {n} h ago", "{n}시간 전 기준"),
    "off": ("off", "꺼짐"),
    "not_set_up": ("not set up", "설정 전"),
    "not_started": ("not started", "시작 전"),
    "no_key": ("no key", "키 없음"),
    "key_rejected": ("key rejected", "키 거부"),
    "empty": ("no balance", "잔액 없음"),
    "spend_limit": ("spend limit", "지출 한도"),
    "host": ("host not covered", "미지원 호스트"),
    "end_with": (
        "End your final answer of this turn with this line, exactly as it is:\n{tail}",
        "이번 턴의 최종 답변 맨 끝에 다음 줄을 그대로 붙이세요:\n{tail}",
    ),
    "paused": (
        "cody is paused until its config is mended. {fault}",
        "설정을 고칠 때까지 cody가 멈춰 있습니다. {fault}",
    ),
    "queued": ("{n} queued", "대기열 {n}건"),
    "finished": ("{n} to review", "검토할 패치 {n}건"),
}
