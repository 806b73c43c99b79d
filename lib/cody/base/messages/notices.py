"""Notices."""

MESSAGES = {
    "burn.title": ("the burn window is open", "소진 창이 열렸습니다"),
    "burn.body": (
        "The credit expires at {expiry}. The floor is now {floor}, so {free} can be used until "
        "then.",
        "크레딧이 {expiry}에 만료됩니다. 하한이 {floor}로 내려가 그때까지 {free}를 쓸 수 있습니다.",
    ),
    "floor.title": ("the floor is reached", "하한에 도달했습니다"),
    "floor.body": (
        "The balance is {balance} and the floor is {floor}: no tier's budget fits between them. "
        "Work stays on the subscription.",
        "잔액 {balance}, 하한 {floor}. 어느 티어의 예산도 들어가지 않아 작업은 구독으로 "
        "처리됩니다.",
    ),
    "key_rejected.title": ("the API route is blocked", "API 경로가 차단되었습니다"),
    "key_rejected.body": (
        "The API rejected the key. Replace it with `cody key set`.",
        "API가 키를 거부했습니다. `cody key set`으로 교체하세요.",
    ),
    "empty.title": ("the API route is blocked", "API 경로가 차단되었습니다"),
    "empty.body": (
        "The API says that the balance is empty; cody's estimate is {balance}. Check the "
        "Console, then use `cody ledger anchor` or `topup`.",
        "API가 잔액이 없다고 응답했습니다(cody 추정 {balance}). Console을 확인한 뒤 `cody ledger "
        "anchor` 또는 `topup`을 실행하세요.",
    ),
    "spend_limit.title": ("the API route is blocked", "API 경로가 차단되었습니다"),
    "spend_limit.body": (
        "The account's spend limit is reached. `cody status` says when it lifts. To go on sooner, "
        "raise it in the Console and run `cody on`.",
        "계정의 지출 한도에 도달했습니다. 풀리는 시각은 `cody status`로 볼 수 있습니다. 바로 "
        "쓰려면 Console에서 한도를 올린 뒤 `cody on`을 실행하세요.",
    ),
    "emergency_manual.title": ("an emergency was used", "비상 API를 사용했습니다"),
    "emergency_manual.body": (
        "{run} was started with --emergency. The balance is {balance}, and the usual floor "
        "{floor}.",
        "--emergency로 실행했습니다: {run}. 잔액 {balance}, 평소 하한 {floor}.",
    ),
    "emergency_sub_limit.title": ("an emergency was used", "비상 API를 사용했습니다"),
    "emergency_sub_limit.body": (
        "The subscription is at its limit, so {run} went to the API. The balance is {balance}, "
        "and the usual floor {floor}.",
        "구독 한도에 걸려 API로 처리했습니다: {run}. 잔액 {balance}, 평소 하한 {floor}.",
    ),
    "anchor.title": ("the estimate was far off", "추정 잔액이 크게 어긋났습니다"),
    "anchor.body": (
        "The balance was anchored at {given}, where cody expected {expected}. Check what else "
        "uses or adds to this credit.",
        "보정한 잔액은 {given}, cody의 추정은 {expected}였습니다. 이 크레딧을 쓰거나 충전한 다른 "
        "곳이 있는지 확인하세요.",
    ),
    "ended.title": ("run {run}: {status}", "실행 {run}: {status}"),
    "ended.body": (
        "{task}\nIt cost {cost}. The balance is {balance}.",
        "{task}\n비용 {cost}, 잔액 {balance}.",
    ),
    "waiting.title": ("run {run} has questions", "실행 {run}: 질문이 있습니다"),
    "waiting.body": (
        "{task}\nAnswer in your session, with /cody-questions. Replies here are not read.",
        "{task}\n세션에서 /cody-questions로 답하세요. 여기에 보낸 답장은 읽지 않습니다.",
    ),
    "test.title": ("a test", "테스트"),
    "test.body": ("Notices from cody will arrive here.", "cody의 알림이 여기로 옵니다."),
    "batch.title": ("{headline}", "{headline}"),
    "batch.body": ("{details}\nThe balance is {balance}.", "{details}\n잔액 {balance}."),
    "no_urls": (
        "notify.urls is empty. `cody docs reports` shows how to add a service.",
        "notify.urls가 비어 있습니다. 서비스를 추가하는 방법은 `cody docs reports`에 있습니다.",
    ),
    "taken": ("{name} took the notice.", "{name}에 알림을 보냈습니다."),
    "no_secret": (
        "{name} needs {secret}, which is not in {file}",
        "{name}에 필요한 {secret} 값이 {file}에 없습니다",
    ),
    "bad_url": (
        "{name} is not a URL that Apprise accepts",
        "{name}: Apprise가 받지 않는 URL입니다",
    ),
    "refused": (
        "{name} refused the notice, or could not be reached",
        "{name}: 알림을 거부했거나 연결할 수 없습니다",
    ),
}
