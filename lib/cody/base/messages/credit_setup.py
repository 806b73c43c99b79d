"""`cody setup`, `key`, `on` and `off`."""

MESSAGES = {
    "ask_key": ("API key (it is not shown)", "API 키 (화면에 보이지 않습니다)"),
    "key_as_argument": (
        "Never put a key on the command line. Run `cody key set` and paste it.",
        "키를 명령줄에 적지 마세요. `cody key set`을 실행한 뒤 붙여 넣으세요.",
    ),
    "key_saved": ("The key is in {file}.", "키를 {file} 파일에 저장했습니다."),
    "off": (
        "cody is off: no further request goes to the API. Undo it with `cody on`.",
        "cody를 껐습니다. 이제 API로 요청을 보내지 않습니다. `cody on`으로 다시 켭니다.",
    ),
    "on": ("cody is on.", "cody를 켰습니다."),
    "expiry": (
        'A date (2027-01-15), "monthly 15" for the day that it renews, or `never`.',
        '날짜(2027-01-15), 매달 갱신되는 날이면 "monthly 15", 만료가 없으면 `never`입니다.',
    ),
    "no_expiry": ("{typed!r} is no expiry. {forms}", "{typed!r} 값은 만료일이 아닙니다. {forms}"),
    "ask_kind": ("Kind of credit", "크레딧의 종류"),
    "ask_grant": ("Amount in dollars", "금액(달러)"),
    "ask_cycle": ("When does it expire", "만료일"),
    "ask_floor": ("Floor, which cody leaves unspent", "하한(cody가 쓰지 않고 남겨 둘 금액)"),
    "ask_used": ("Is some of it used already?", "이미 일부를 썼나요?"),
    "ask_balance": ("Dollars left now", "지금 남은 금액(달러)"),
    "passed": (
        "That expiry has passed. Give the present cycle's.",
        "이미 지난 만료일입니다. 이번 주기의 만료일을 주세요.",
    ),
    "note": ("Note: {advice}.", "참고: {advice}."),
    "saved": (
        "Saved in {place}: {grant} of {kind} credit, floor {floor}.",
        "{place}에 저장했습니다: {kind} 크레딧 {grant}, 하한 {floor}.",
    ),
    "kind_plan": ("plan", "플랜"),
    "kind_purchased": ("purchased", "구매"),
    "no_terminal": (
        "There is no terminal to ask in. Pass at least --amount USD, and pipe the key in with "
        "--key-stdin.",
        "물어볼 터미널이 없습니다. 적어도 --amount USD를 주고, 키는 --key-stdin으로 넘기세요.",
    ),
}
