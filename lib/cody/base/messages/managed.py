"""What keeps `claude` from working under cody's meter and guard."""

MESSAGES = {
    "rerouted": (
        "{file} sets {key}, which would send the worker past cody's meter. Ask whoever manages "
        "this machine to remove it. To use a gateway, name it in cody's api.base_url instead.",
        "{file}의 {key} 설정 때문에 워커가 cody의 미터를 거치지 않게 됩니다. 이 컴퓨터의 "
        "관리자에게 제거를 요청하세요. 게이트웨이를 쓰려면 cody의 api.base_url에 지정하세요.",
    ),
    "hooks_off": (
        "{file} sets {key}, so the worker would have no guard. Ask whoever manages this machine "
        "to allow other hooks. `cody ask` needs none.",
        "{file}의 {key} 설정 때문에 워커가 가드 없이 실행됩니다. 이 컴퓨터의 관리자에게 다른 훅도 "
        "허용해 달라고 요청하세요. `cody ask`는 훅 없이 동작합니다.",
    ),
    "hook_did_not_run": (
        "Claude Code did not run cody's hook, so the worker was stopped before its first request. "
        "Managed settings may allow only their own hooks: ask whoever manages Claude Code here.",
        "Claude Code가 cody의 훅을 실행하지 않아 첫 요청 전에 워커를 멈췄습니다. 관리형 설정이 "
        "자체 훅만 허용할 수 있으니 Claude Code 관리자에게 문의하세요.",
    ),
    "unmetered_reply": (
        "Claude Code got a reply that did not pass cody's meter, and was stopped. That reply's "
        "cost is not in the ledger. Managed settings may name another base URL: ask whoever "
        "manages Claude Code here.",
        "Claude Code가 cody의 미터를 거치지 않은 응답을 받아 중지했습니다. 그 응답의 비용은 원장에 "
        "없습니다. 관리형 설정이 다른 기본 URL을 지정했을 수 있으니 Claude Code 관리자에게 "
        "문의하세요.",
    ),
    "source": (
        "A managed setting of Claude Code",
        "Claude Code의 관리형 설정",
    ),
    "no_settings": (
        "Claude Code did not say which settings are in force, so it got no prompt. Upgrade it "
        "with `claude update`.",
        "Claude Code가 적용 중인 설정을 알려 주지 않아 프롬프트를 보내지 않았습니다. `claude "
        "update`로 업그레이드하세요.",
    ),
}
