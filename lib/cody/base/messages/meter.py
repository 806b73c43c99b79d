"""What the meter refuses or warns of, and the config while a run reads it."""

MESSAGES = {
    "unknown_shape": (
        "cody cannot put a price on a request of this shape. Upgrade cody, or use the version of "
        "Claude Code that `cody doctor` names.",
        "이 형태의 요청은 cody가 가격을 매길 수 없습니다. cody를 업그레이드하거나 `cody doctor`가 "
        "알려 주는 버전의 Claude Code를 사용하세요.",
    ),
    "unpriced_feature": (
        "cody has no price for {feature!r}, and refused the request. Upgrade cody, or use the "
        "version of Claude Code that `cody doctor` names.",
        "{feature!r}의 가격을 알 수 없어 요청을 거부했습니다. cody를 업그레이드하거나 "
        "`cody doctor`가 알려 주는 버전의 Claude Code를 사용하세요.",
    ),
    "unknown_usage": (
        "The API reported {field}, for which cody has no price, so the cost may be too low. "
        "Compare the balance with the Console, and correct it with `cody ledger anchor`.",
        "API가 보고한 {field} 항목의 가격을 알 수 없어 비용이 실제보다 낮을 수 있습니다. "
        "Console의 잔액과 비교한 뒤 `cody ledger anchor`로 바로잡으세요.",
    ),
    "safety_refusal": (
        "The model's safeguards refused the request{category}, and cody never changes the model "
        "by itself. Start again with other words, or with another --model.",
        "모델의 안전장치가 요청을 거부했습니다{category}. cody는 임의로 모델을 바꾸지 않습니다. "
        "표현을 바꾸거나 다른 --model로 다시 시작하세요.",
    ),
    "ended": ("The run has ended.", "실행이 끝났습니다."),
    "not_covered": (
        "The API refused the credit: {advice}.",
        "API가 크레딧 사용을 거부했습니다: {advice}.",
    ),
    "no_connection": (
        "Cannot prepare a connection ({error}). Check HTTPS_PROXY, SSL_CERT_FILE and "
        "NODE_EXTRA_CA_CERTS.",
        "연결을 준비할 수 없습니다({error}). HTTPS_PROXY, SSL_CERT_FILE, NODE_EXTRA_CA_CERTS를 "
        "확인하세요.",
    ),
    "last_good_config": (
        "The settings did not load for a time, so the last good ones held: {problem}",
        "설정을 한동안 읽을 수 없어 마지막으로 정상이던 설정을 사용했습니다: {problem}",
    ),
    "config_emptied": (
        "{file} is now empty or gone. Restore it, or start cody again to use the defaults.",
        "{file} 파일이 비었거나 사라졌습니다. 복원하거나, 기본값을 쓰려면 cody를 다시 시작하세요.",
    ),
    "cannot_reach": ("Cannot reach {url}: {error}", "{url}에 연결할 수 없습니다: {error}"),
    "broke_off": ("The API's reply broke off: {error}", "API의 응답이 중간에 끊겼습니다: {error}"),
}
