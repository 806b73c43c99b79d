"""What a slash command answers by itself."""

MESSAGES = {
    "open_quote": (
        "The quote after {option} is never closed. Close it.",
        "{option} 뒤의 따옴표가 닫히지 않았습니다. 닫아 주세요.",
    ),
    "no_task": (
        "Say what to do, as in: /cody-run --tier L1 fix the failing test",
        "할 일을 함께 적으세요. 예: /cody-run --tier L1 실패하는 테스트를 고쳐 줘",
    ),
    "open_reason": (
        'A quote is never closed. Put a reason in "double quotes".',
        '따옴표가 닫히지 않았습니다. 사유는 "큰따옴표"로 감싸세요.',
    ),
    "only_a_person": (
        "Only a person applies or undoes a patch. Run `{command}` yourself.",
        "패치의 적용과 되돌리기는 사람만 할 수 있습니다. 직접 실행하세요: `{command}`",
    ),
    "no_questions": ("No run is waiting for an answer.", "답변을 기다리는 실행이 없습니다."),
    "no_feedback": (
        "Say what should change, as in: /cody-revise keep the old name too",
        "바꿀 내용을 함께 적으세요. 예: /cody-revise 예전 이름도 남겨 줘",
    ),
    "more_diff": (
        "… The rest: `cody diff {run}`, or `cody ui`.",
        "… 나머지는 `cody diff {run}` 또는 `cody ui`로 보세요.",
    ),
}
