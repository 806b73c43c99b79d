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
}
