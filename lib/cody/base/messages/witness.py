"""Becoming the witness, in a session or in a terminal."""

MESSAGES = {
    "begun": (
        "You are the witness for {minutes} minutes: what cody would block in this session is "
        "logged and let through, except under managed rules. `{command} end` ends it.",
        "{minutes}분 동안 입회합니다. 이 세션에서 cody가 막을 일은 기록만 하고 통과시킵니다(관리 "
        "규칙은 예외). `{command} end`로 끝낼 수 있습니다.",
    ),
    "ended": ("cody's guards block again.", "cody 가드가 다시 차단합니다."),
    "not_typed": (
        "Only a person can be a witness. Type {command} in an interactive session, or run `cody "
        "guard witness` in your own terminal.",
        "사람만 입회인이 될 수 있습니다. 대화형 세션에서 {command}를 입력하거나, 터미널에서 `cody "
        "guard witness`를 직접 실행하세요.",
    ),
    "broken_policy": (
        "No witness lifts a policy that does not load. {fault}",
        "불러올 수 없는 정책은 입회로도 풀리지 않습니다. {fault}",
    ),
    "no_terminal": (
        "Only a person can be a witness. Run this in your own terminal.",
        "사람만 입회인이 될 수 있습니다. 터미널에서 직접 실행하세요.",
    ),
    "offer": (
        "For {minutes} minutes, only managed rules will block in {root}.",
        "{minutes}분 동안 {root}에서는 관리 규칙만 차단합니다.",
    ),
    "question": ("Are you watching?", "지켜보고 계십니까?"),
    "begun_in_terminal": (
        "You are the witness. `cody guard witness --end` ends it early.",
        "입회를 시작했습니다. `cody guard witness --end`로 일찍 끝낼 수 있습니다.",
    ),
    "ended_in_terminal": ("The guards block again.", "가드가 다시 차단합니다."),
}
