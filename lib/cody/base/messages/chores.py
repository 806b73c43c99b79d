"""Suggested chores."""

MESSAGES = {
    "needs_tests": (
        "Chores come from the tests and the gauntlet of a trusted cody.toml. Run `cody "
        "init`, then `cody trust`.",
        "할 일은 신뢰한 cody.toml의 테스트와 건틀릿에서 찾습니다. `cody init`을 실행한 뒤 "
        "`cody trust`를 실행하세요.",
    ),
}
