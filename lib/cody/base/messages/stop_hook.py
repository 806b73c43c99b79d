"""What the gauntlet says at the end of a turn."""

MESSAGES = {
    "block": (
        "The work is not done: the gauntlet fails (round {round} of {most}). Mend the code or add "
        "tests. Do not remove or weaken tests, or change the gauntlet's settings. If something "
        "cannot be mended, tell the user why.\n\n{report}",
        "작업이 끝나지 않았습니다. 건틀릿을 통과하지 못했습니다({round}/{most}회). 코드를 "
        "고치거나 테스트를 추가하세요. 테스트를 지우거나 약하게 만들지 말고, 건틀릿 설정도 바꾸지 "
        "마세요. 고칠 수 없는 항목은 사용자에게 이유를 알려 주세요.\n\n{report}",
    ),
    "gave_up": (
        "cody: the gauntlet still fails after {most} rounds.\n{report}",
        "cody: {most}번 돌려보냈지만 건틀릿을 아직 통과하지 못했습니다.\n{report}",
    ),
    "passed": ("cody: the gauntlet passed.", "cody: 건틀릿을 통과했습니다."),
    "pinned": (
        "cody.toml or .cody/ has changed. The settings from before hold in this session until the "
        "user runs `cody trust`.",
        "cody.toml 또는 .cody/가 바뀌었습니다. 사용자가 `cody trust`를 실행할 때까지 이 세션에는 "
        "이전 설정이 적용됩니다.",
    ),
    "untrusted": (
        "cody: the gauntlet is off until you read cody.toml and run `cody trust`.",
        "cody: cody.toml을 확인하고 `cody trust`를 실행할 때까지 건틀릿이 꺼져 있습니다.",
    ),
    "broken": (
        "cody: the gauntlet could not run, so this turn was not judged. {error}",
        "cody: 건틀릿을 실행하지 못해 이번 턴은 검사하지 않았습니다. {error}",
    ),
}
