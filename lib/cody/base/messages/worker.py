"""Finding and starting the `claude` program."""

MESSAGES = {
    "cannot_start": (
        "Cannot start {program}: {reason}.",
        "{program}을(를) 시작할 수 없습니다: {reason}.",
    ),
    "is_a_script": (
        "{program} is a script. Set worker.claude to the path of claude.exe.",
        "{program}은(는) 스크립트입니다. worker.claude에 claude.exe의 경로를 지정하세요.",
    ),
    "no_such_program": (
        "worker.claude names {name}, which is no program. Correct or remove it.",
        "worker.claude에 지정한 {name}은(는) 프로그램이 아닙니다. 고치거나 지우세요.",
    ),
    "not_installed": (
        "Claude Code is not on PATH. Install it with `npm install -g @anthropic-ai/claude-code`, "
        "or name it with `cody config set worker.claude PATH`.",
        "PATH에 Claude Code가 없습니다. `npm install -g @anthropic-ai/claude-code`로 설치하거나 "
        "`cody config set worker.claude PATH`로 경로를 지정하세요.",
    ),
    "unknown": (
        "There is no worker {name}. Use one of {names}.",
        "{name} 워커는 없습니다. {names} 중 하나를 쓰세요.",
    ),
    "cannot_escalate": (
        "--escalate climbs Claude's models, so it does not go with {name}. Leave it out.",
        "--escalate는 Claude 모델 단계를 올리므로 {name}과(와) 함께 쓸 수 없습니다. 빼 주세요.",
    ),
    "no_extensions": (
        "{name} works without the project's skills and MCP servers.",
        "{name}은(는) 프로젝트의 스킬과 MCP 서버 없이 작업합니다.",
    ),
    "not_steerable": (
        "The worker of run {run} takes no messages while it works. Wait, or `cody cancel {run}`; "
        "then use `cody revise {run}`.",
        "실행 {run}의 워커는 작업 중에 메시지를 받지 못합니다. 기다리거나 `cody cancel {run}` "
        "뒤에 `cody revise {run}` 명령을 쓰세요.",
    ),
    "paused": (
        "{name} is at its usage limit until {at}",
        "{name} 사용 한도는 {at}에 풀립니다",
    ),
}
