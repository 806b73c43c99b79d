"""Why the API route is closed, and what opens it. Each reason of a closed route has an entry."""

MESSAGES = {
    "closed": ("The API route is closed: {why}.", "API 경로가 닫혀 있습니다: {why}."),
    "off": (
        "cody is switched off. Switch it on with `cody on`",
        "cody가 꺼져 있습니다. `cody on`으로 켜세요",
    ),
    "not_set_up": (
        "cody knows of no credit yet. Run `cody setup`",
        "등록된 크레딧이 없습니다. `cody setup`을 실행하세요",
    ),
    "no_key": (
        "there is no API key. Give it with `cody key set`",
        "API 키가 없습니다. `cody key set`으로 입력하세요",
    ),
    "not_started": (
        "the credit's cycle has not started. Check `cody config get credit.cycle`",
        "크레딧 주기가 아직 시작되지 않았습니다. `cody config get credit.cycle`로 확인하세요",
    ),
    "expired": (
        "the credit has expired. Enter the new cycle with `cody setup`",
        "크레딧이 만료되었습니다. `cody setup`으로 새 주기를 입력하세요",
    ),
    "key_rejected": (
        "the API rejected the key. Replace it with `cody key set`",
        "API가 키를 거부했습니다. `cody key set`으로 교체하세요",
    ),
    "empty": (
        "the API says that the balance is empty. Use `cody ledger anchor` or `topup`",
        "API가 잔액이 없다고 응답했습니다. `cody ledger anchor` 또는 `topup`을 실행하세요",
    ),
    "spend_limit": (
        "the account's spend limit is reached, until {until}. Wait, or raise the limit in the "
        "Console and run `cody on`",
        "계정의 지출 한도에 도달해 {until}까지 쓸 수 없습니다. 기다리거나, Console에서 한도를 "
        "올린 뒤 `cody on`을 실행하세요",
    ),
    "host": (
        "plan credit does not cover runs started from an IDE extension, the desktop app or the "
        "GitHub Action. Run cody from a terminal yourself, or use purchased credit",
        "IDE 확장, 데스크톱 앱, GitHub Action에서 시작한 실행에는 플랜 크레딧을 쓸 수 없습니다. "
        "터미널에서 직접 cody를 실행하거나 구매한 크레딧을 사용하세요",
    ),
    "floor": (
        "balance {balance} - held {held}{budget} does not stay above the floor of {floor}. "
        "{fix}, or lower the floor",
        "잔액 {balance} - 예약금 {held}{budget}의 결과가 하한 {floor} 위에 머물지 못합니다. "
        "{fix} 하한을 낮추세요",
    ),
    "cap": (
        "{member} may spend {cap} in this cycle, and has spent {spent} and holds {held}. "
        "Use a smaller --budget, or raise the cap with `cody ledger allow`",
        "{member} 님의 이번 주기 한도는 {cap}이며, 지출은 {spent}, 예약금은 {held}입니다. "
        "--budget을 줄이거나 `cody ledger allow`로 한도를 올리세요",
    ),
    "away": (
        "the shared ledger is away. {problem} `cody doctor` tests the connection",
        "공유 원장을 쓸 수 없습니다. {problem} `cody doctor`로 연결을 점검하세요",
    ),
    "less_budget": (" - budget {budget}", " - 예산 {budget}"),
    "smaller_budget": ("Use a --budget of at most {most}", "--budget을 {most} 이하로 줄이거나"),
    "add_credit": ("Add credit", "크레딧을 충전하거나"),
}
