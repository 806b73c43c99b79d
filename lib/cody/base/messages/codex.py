"""Codex as a worker, and what a worker cannot do."""

MESSAGES = {
    "install": (
        "Run `npm install -g @openai/codex`.",
        "`npm install -g @openai/codex` 명령을 실행하세요.",
    ),
    "not_installed": (
        "Codex is not installed. Run `npm install -g @openai/codex`, or set `codex.program`.",
        "Codex가 설치되어 있지 않습니다. `npm install -g @openai/codex` 명령을 실행하거나 "
        "`codex.program`을 지정하세요.",
    ),
    "too_old": (
        "Codex {version} is older than {oldest}. Run `npm install -g @openai/codex`.",
        "Codex {version}은(는) {oldest}보다 오래됐습니다. `npm install -g @openai/codex` 명령을 "
        "실행하세요.",
    ),
    "no_login": (
        "Codex has no login in {home}. Run `codex login -c cli_auth_credentials_store=file`.",
        "{home}에 Codex 로그인이 없습니다. `codex login -c cli_auth_credentials_store=file` "
        "명령을 실행하세요.",
    ),
    "no_variable": (
        "Your Codex config takes its key from {name}, which is not set. Set it, and try again.",
        "Codex 설정이 {name}에서 키를 읽는데 값이 없습니다. 설정한 뒤 다시 시도하세요.",
    ),
    "needs_sandbox": (
        "Without a sandbox, Codex's commands could read your login. Run `cody config set "
        "worker.sandbox required`.",
        "샌드박스가 없으면 Codex의 명령이 로그인 정보를 읽을 수 있습니다. `cody config set "
        "worker.sandbox required` 명령을 실행하세요.",
    ),
    "usage_limit": (
        "Codex has reached its usage limit, until {at}.",
        "Codex가 사용 한도에 도달했습니다. {at}에 풀립니다.",
    ),
    "token_limit": (
        "It has used its {tokens:,} tokens (`codex.token_limit`).",
        "토큰 한도 {tokens:,}개(`codex.token_limit`)를 다 썼습니다.",
    ),
    "failed": ("Codex gave up: {error}", "Codex가 중단했습니다: {error}"),
    "unguarded": (
        "Codex did not run cody's hook, so it was stopped. Ask whoever manages its settings to "
        "allow hooks.",
        "Codex가 cody의 훅을 실행하지 않아 중지했습니다. 설정 관리자에게 훅 허용을 요청하세요.",
    ),
}
