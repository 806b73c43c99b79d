"""`--escalate`: the ladder and its rungs."""

MESSAGES = {
    "escalating": (
        "The checks failed. Starting afresh on rung {rung}: {model} {effort}",
        "검사에 실패하여 {rung}단계({model} {effort})에서 새로 시작합니다",
    ),
    "column_applied": ("applied", "적용"),
    "column_each": ("cost of an applied patch", "적용된 패치당 비용"),
    "column_name": ("tier or rung", "티어 또는 단계"),
    "conflict": (
        "--escalate does not go with {option}. Leave one out.",
        "--escalate는 {option} 옵션과 함께 쓸 수 없습니다. 하나를 빼세요.",
    ),
    "failed": (
        "rung {rung} failed  ({model} {effort}, {cost}): {patch}",
        "{rung}단계 실패  ({model} {effort}, {cost}): {patch}",
    ),
    "needs_tests": (
        "--escalate needs a test command. Pass --test, or set `test` in cody.toml and run "
        "`cody trust`.",
        "--escalate에는 테스트 명령이 필요합니다. --test를 지정하거나, cody.toml에 `test`를 적고 "
        "`cody trust`를 실행하세요.",
    ),
    "no_budget": (
        "Too little of the budget was left for the next rung.",
        "남은 예산이 적어 다음 단계로 올라가지 않았습니다.",
    ),
}
