"""A run's status, as people are shown it."""

MESSAGES = {
    "running": ("running", "실행 중"),
    "waiting": ("waiting", "답변 대기"),
    "ready": ("ready", "적용 대기"),
    "review_required": ("to review", "검토 필요"),
    "no_changes": ("no changes", "변경 없음"),
    "failed": ("failed", "실패"),
    "stopped": ("stopped", "중단됨"),
    "orphan": ("orphan", "비정상 종료"),
    "expired": ("expired", "답변 기한 만료"),
    "applied": ("applied", "적용됨"),
    "undone": ("undone", "되돌림"),
    "discarded": ("discarded", "폐기됨"),
    "queued": ("queued", "대기 중"),
    "failing": ("failing", "검사 실패"),
    "flagged": ("flagged", "확인 필요"),
    "stale": ("stale", "바탕 변경됨"),
    "answered": ("answered", "답변 완료"),
    "merged": (
        "merged",
        "병합됨",
    ),
    "closed": (
        "closed",
        "닫힘",
    ),
}
