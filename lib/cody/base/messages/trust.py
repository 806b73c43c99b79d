"""`cody trust`."""

MESSAGES = {
    "asks": ("{root} asks for this:", "{root}에서 요청하는 내용입니다:"),
    "asks_nothing": (
        "{root} runs and loosens nothing.",
        "{root}에는 실행하거나 완화하는 설정이 없습니다.",
    ),
    "not_trusted": (
        "Not trusted. Only what tightens counts.",
        "신뢰하지 않습니다. 제한을 강화하는 설정만 적용됩니다.",
    ),
    "nothing_to_trust": (
        "{root} has no cody.toml to trust. `cody init` writes one.",
        "{root}에 신뢰할 cody.toml이 없습니다. `cody init`으로 만들 수 있습니다.",
    ),
    "question": ("Trust it?", "신뢰하시겠습니까?"),
    "server": (
        "the MCP server {name}, outside the sandbox: {how}",
        "MCP 서버 {name}(샌드박스 밖): {how}",
    ),
    "trusted": (
        "Trusted, until cody.toml or a rule or role in .cody changes.",
        "신뢰합니다. cody.toml이나 .cody의 규칙 또는 역할이 바뀌면 신뢰가 풀립니다.",
    ),
}
