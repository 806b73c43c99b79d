"""Landing several patches at once."""

MESSAGES = {
    "conflict": (
        "The patch of run {run} conflicts with later edits in {paths}. Nothing was changed. "
        "`cody rebase {run} --resolve` has its worker merge them.",
        "실행 {run}의 패치가 그 뒤의 수정과 충돌합니다({paths}). 아무것도 바꾸지 않았습니다. "
        "`cody rebase {run} --resolve` 명령으로 워커에게 병합을 맡기세요.",
    ),
    "unmergeable": (
        "The patch of run {run} conflicts with later edits in {paths}. Nothing was changed, and no "
        "worker can merge those. Take the edits back, or apply the rest with "
        "`cody apply {run} --only PATH`.",
        "실행 {run}의 패치가 그 뒤의 수정과 충돌합니다({paths}). 아무것도 바꾸지 않았고, 워커도 "
        "병합할 수 없습니다. 그 수정을 되돌리거나 `cody apply {run} --only PATH` 명령으로 나머지만 "
        "적용하세요.",
    ),
    "damaged": (
        "The stored patch of run {run} is damaged. Discard it with `cody discard {run}`.",
        "실행 {run}의 저장된 패치가 손상되었습니다. `cody discard {run}` 명령으로 버리세요.",
    ),
}
