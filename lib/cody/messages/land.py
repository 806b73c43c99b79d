"""Landing several patches at once."""

MESSAGES = {
    # Runs that build on others.
    "other_project": (
        "Run {run} works on another project. Name only runs of one project.",
        "실행 {run}은(는) 다른 프로젝트의 작업입니다. 한 프로젝트의 실행만 지정하세요.",
    ),
    "parent_at_work": (
        "Run {run} is {status}, so nothing can build on it yet. Wait with `cody wait {run}`.",
        "실행 {run}의 상태({status})에서는 그 위에 작업할 수 없습니다. "
        "`cody wait {run}` 명령으로 기다리세요.",
    ),
    "parent_without_patch": (
        "Run {run} is {status}, and has no patch to build on. Leave out `--on {run}`.",
        "실행 {run}({status})에는 바탕으로 삼을 패치가 없습니다. `--on {run}`을(를) 빼세요.",
    ),
    "patch_differs": (
        "The stored patch of run {run} is not the one on record. `cody rebase {run}` mends that.",
        "실행 {run}의 저장된 패치가 기록과 다릅니다. `cody rebase {run}` 명령으로 바로잡으세요.",
    ),
    "stale": (
        "it builds on {runs}, revised or discarded since; `cody rebase {run}` brings it up to date",
        "바탕이 된 실행({runs})이 그 뒤에 수정되거나 버려졌습니다. "
        "`cody rebase {run}` 명령으로 맞추세요",
    ),
    "next_stale": (
        "cody rebase {run} brings it up to date with the runs that it builds on",
        "cody rebase {run} 명령으로 바탕이 된 실행에 맞추세요",
    ),
    "parents_first": (
        "it builds on {runs}, which your files lack; `cody land {ids}` lands them together",
        "바탕이 된 실행({runs})이 아직 적용되지 않았습니다. `cody land {ids}` 명령으로 함께 "
        "반영하세요",
    ),
    # Merging.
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
