"""The exact commands that hooks hand the session's model, and what it does after them."""

from __future__ import annotations

from cody.core.text import shell_path, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.hooks.session import Session

WAIT_SECONDS = "110"  # the Bash tool gives a command two minutes
_WORDS = {
    "attended": (
        "It returns at once, and cody wakes you with the result, so do not wait or poll. "
        "Only the user applies the patch, with /cody-apply.",
        "명령은 바로 끝나고, 결과가 나오면 cody가 알려 주므로 기다리거나 조회하지 마세요. "
        "패치는 사용자가 /cody-apply로 적용합니다.",
    ),
    "unattended": (
        f"While it exits with 4, the run goes on: repeat `cody wait ID --timeout {WAIT_SECONDS}`. "
        "Then report the result. Only the user applies the patch.",
        f"종료 코드가 4이면 아직 실행 중이니 `cody wait ID --timeout {WAIT_SECONDS}`을 반복한 뒤 "
        "결과를 보고하세요. 패치는 사용자가 적용합니다.",
    ),
    "add_test": (
        "This project has no trusted test command: add `--test 'COMMAND'`, with the command that "
        "runs its tests.",
        "이 프로젝트에는 신뢰된 테스트 명령이 없습니다. 테스트를 실행하는 명령을 "
        "`--test '명령'`으로 덧붙이세요.",
    ),
}


def advice(key: str, language: str = "en") -> str:
    return _WORDS[key][language == "ko"]


def command_line(*words: str, paths: dict[str, str] | None = None) -> str:
    options = (f"{option} {shell_path(path)}" for option, path in (paths or {}).items())
    return " ".join(["cody", *map(shell_word, words), *options])


def detached(session: Session, *words: str, paths: dict[str, str]) -> str:
    """Nothing can wake `claude -p` or a subagent, so they wait."""
    waiting = "" if session.attended else f" --wait {WAIT_SECONDS}"
    return f"{command_line(*words, paths=paths)} --detach{waiting}"


def afterwards(session: Session, language: str = "en") -> str:
    return advice("attended" if session.attended else "unattended", language)
