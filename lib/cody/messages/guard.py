"""What the guard says of a call or a change set."""

MESSAGES = {
    "baseline_unreadable": (
        "The baseline was unreadable, so a change may have gone unnoticed.",
        "기준 기록을 읽을 수 없어서, 알아채지 못한 변경이 있을 수 있습니다.",
    ),
    "changed": ("It changed with no verdict.", "판정 없이 바뀌었습니다."),
    "appeared": ("It appeared with no verdict.", "판정 없이 생겼습니다."),
    "vanished": ("It vanished with no verdict.", "판정 없이 사라졌습니다."),
}
