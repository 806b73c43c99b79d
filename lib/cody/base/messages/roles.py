"""Roles, and the reviewer's verdict."""

MESSAGES = {
    "do_not_apply": ("DO NOT APPLY", "적용 반대"),
    "no_tools": (
        "The role {name} has none of a worker's tools: {tools}.",
        "{name} 역할에 워커의 도구({tools})가 하나도 없습니다.",
    ),
    "rejected": (
        "the reviewer says not to apply this patch",
        "리뷰어가 이 패치를 적용하지 말라고 판정했습니다",
    ),
    "too_many": (
        "A run takes at most {limit} roles. Leave some out.",
        "역할은 한 실행에 {limit}개까지 지정할 수 있습니다. 몇 개를 빼세요.",
    ),
    "unknown": (
        "There is no role {name!r}. Use coder, refactorer or reviewer, or write your own in "
        "{folder}.",
        "{name!r} 역할이 없습니다. coder, refactorer, reviewer 중에서 고르거나 {folder}에 직접 "
        "작성하세요.",
    ),
    "untrusted": (
        "The project's role {name} is not trusted yet. Run `cody trust`.",
        "프로젝트의 {name} 역할은 아직 신뢰되지 않았습니다. `cody trust`를 실행하세요.",
    ),
    "bad_front_matter": (
        "The front matter of the role {name} is not valid YAML. Write one `key: value` on each "
        "line between the two `---`.",
        "{name} 역할의 머리말이 올바른 YAML이 아닙니다. 두 `---` 사이에 한 줄에 하나씩 `key: "
        "value`로 적으세요.",
    ),
}
