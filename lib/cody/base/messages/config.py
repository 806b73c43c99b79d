"""Faults in settings and in the files that users write."""

MESSAGES = {
    "key_in_config": (
        "A key does not belong in the config. Use `cody key set`.",
        "키는 설정 파일에 넣지 않습니다. `cody key set`을 쓰세요.",
    ),
    "is_set": ("{key} is set.", "{key} 값을 설정했습니다."),
    "shared_ledger": ("the shared ledger", "공유 원장"),
    "bad_regex": ("not a regular expression: {error}", "정규식이 아닙니다: {error}"),
    "windows_path": (
        " Put a Windows path in 'single quotes'.",
        " Windows 경로는 '작은따옴표'로 감싸세요.",
    ),
    "bad_toml": (
        "{source} is not valid TOML: {error}.{hint}",
        "{source}: 올바른 TOML이 아닙니다: {error}.{hint}",
    ),
    "unknown_key": (
        "unknown key {key}. The nearest valid one is {nearest}.",
        "알 수 없는 키 {key}입니다. 가장 비슷한 키는 {nearest}입니다.",
    ),
    "not_a_table": ("should be a table", "테이블이어야 합니다"),
    "write_date": ("write a date, like 2027-01-15", "2027-01-15처럼 날짜를 쓰세요"),
    "needs_expiry": ("a fixed cycle needs expires_at", "fixed 주기에는 expires_at이 필요합니다"),
    "needs_day": ("a monthly cycle needs reset_day", "monthly 주기에는 reset_day가 필요합니다"),
    "bad_year": ("the year must be between 1971 and 2999", "연도는 1971에서 2999 사이여야 합니다"),
    "start_after_end": (
        "cycle.start_at must be before cycle.expires_at",
        "cycle.start_at은 cycle.expires_at보다 앞서야 합니다",
    ),
    "needs_mode": (
        'a cycle with dates needs mode = "fixed" or mode = "monthly"',
        '날짜가 있는 주기에는 mode = "fixed" 또는 mode = "monthly"가 필요합니다',
    ),
    "bad_zone": (
        "{name!r} is no time zone; write one like Asia/Seoul",
        "{name!r} 값은 시간대가 아닙니다. Asia/Seoul처럼 쓰세요",
    ),
    "nearest_word": ("The nearest valid word is {word}", "가장 비슷한 단어는 {word}입니다"),
    "see_all": ("See `cody config get`", "`cody config get`으로 확인하세요"),
    "no_key": ("There is no key {key}. {hint}.", "{key} 키가 없습니다. {hint}."),
    "no_table": (
        "There is no key {key}: {part} is not a table.",
        "{key} 키가 없습니다: {part} 값은 테이블이 아닙니다.",
    ),
    "path_outside": (
        "{path} should be a path inside the project, from its root",
        "{path}: 프로젝트 안의 경로를 루트 기준으로 쓰세요",
    ),
    "bad_crap": (
        "should be a number of 1 or more, such as 8, or false",
        "8처럼 1 이상인 수이거나 false여야 합니다",
    ),
    "empty_command": ("the command is empty", "명령이 비어 있습니다"),
    "two_mutators": (
        "set mutants or mutants_command, not both",
        "mutants와 mutants_command 중 하나만 설정하세요",
    ),
    "pattern_outside": (
        "{pattern!r} is no path inside a project. Write it from the root",
        "{pattern!r} 값은 프로젝트 안의 경로가 아닙니다. 루트 기준으로 쓰세요",
    ),
    "entry": ("the {kind} entry {id}", "{kind} 항목 {id}"),
    "entry_needs": ("{entry} needs {keys}", "{entry}에 다음이 필요합니다: {keys}"),
    "entry_takes_no": ("{entry} takes no {keys}", "{entry}에는 다음을 쓸 수 없습니다: {keys}"),
    "entry_waits": (
        "{entry} needs paths or pattern, to say what has to wait",
        "{entry}에는 무엇이 기다려야 하는지 정하는 paths나 pattern이 필요합니다",
    ),
    "entry_surface": (
        '{entry} cannot be judged on {wrong}. Use on = "{right}"',
        '{entry}: {wrong} 기준으로는 판정할 수 없습니다. on = "{right}"로 쓰세요',
    ),
    "same_id": (
        "two disciplines have the id {id}. Rename one",
        "id가 {id}인 규율이 둘입니다. 하나의 이름을 바꾸세요",
    ),
    "stored_key": (
        "{name} in {file} is not a key. Replace it with `cody key set`.",
        "{file}의 {name} 값은 키가 아닙니다. `cody key set`으로 바꾸세요.",
    ),
    "not_a_key": (
        "That is not an API key. Copy one from the Console; it starts with sk-ant-.",
        "API 키가 아닙니다. 콘솔에서 sk-ant-로 시작하는 키를 복사하세요.",
    ),
    "other_key": (
        "That is a login token or an Admin key. Make an API key in the Console.",
        "로그인 토큰이거나 Admin 키입니다. 콘솔에서 API 키를 만드세요.",
    ),
    "bad_notify_url": (
        "write an Apprise URL, like tgram://${{TELEGRAM_TOKEN}}/CHAT_ID",
        "tgram://${{TELEGRAM_TOKEN}}/CHAT_ID 같은 Apprise URL을 쓰세요",
    ),
    "bad_page": ("name a file that ends in .html", ".html로 끝나는 파일 이름을 쓰세요"),
    "bad_host": (
        "{given!r} should be a host's name, like example.com or *.example.com",
        "{given!r} 대신 example.com이나 *.example.com 같은 호스트 이름을 쓰세요",
    ),
    "empty_folder": ("the folder's name is empty", "폴더 이름이 비어 있습니다"),
    "in_tier": ("{path}, tier {name}: {error}", "{path}, {name} 티어: {error}"),
    "tier_twice": (
        "{path} gives tier {name} twice, in different ways. Keep one row.",
        "{path}에 {name} 티어가 서로 다르게 두 번 나옵니다. 한 행만 남기세요.",
    ),
    "no_tier_table": (
        "{path} has no table of L1 to L5 with the columns Tier, Model and Effort ({korean}). Add"
        " one, or remove worker.tier_table.",
        "{path}에 열이 {korean}인 L1~L5 표가 없습니다. 표를 넣거나 worker.tier_table을 지우세요.",
    ),
    "no_tier_row": (
        "{path} has no row for {name}. Add one, or use one of {tiers}.",
        "{path}에 {name} 행이 없습니다. 행을 넣거나 {tiers} 중 하나를 쓰세요.",
    ),
    "bad_effort": (
        "{cell!r} is not one effort. Write one of {efforts}.",
        "{cell!r} 값은 노력도 하나가 아닙니다. {efforts} 중 하나를 쓰세요.",
    ),
    "bad_base_url": (
        "write an address like https://api.anthropic.com",
        "https://api.anthropic.com 같은 주소를 쓰세요",
    ),
    "no_price": (
        "The model {name!r} has no price. Use one of {models}, or add [prices.{name}] to {file}.",
        "{name!r} 모델의 가격이 없습니다. {models} 중 하나를 쓰거나 {file}에 [prices.{name}]"
        " 테이블을 넣으세요.",
    ),
    "bad_shift": (
        "{name} must be a number of seconds, not {given!r}.",
        "{name} 값은 {given!r} 대신 초 단위의 수여야 합니다.",
    ),
    "too_large": (
        "{name} is larger than the limit of {limit}. Shorten it.",
        "{name}: 크기 한도 {limit}를 넘습니다. 줄여 주세요.",
    ),
    "unreadable": (
        "Cannot read {path}: {cause}. Check the path.",
        "{path} 파일을 읽을 수 없습니다: {cause}. 경로를 확인하세요.",
    ),
    "bad_amount": (
        "{typed!r} is not an amount of dollars; write it like 1200.50",
        "{typed!r} 값은 달러 금액이 아닙니다. 1200.50처럼 쓰세요",
    ),
    "large_amount": (
        "{typed!r} is above the limit of {most}",
        "{typed!r} 값은 한도({most})를 넘습니다",
    ),
    "not_utf8": (
        "{name} is not text in UTF-8, UTF-16 or cp949. Save it as UTF-8.",
        "{name}: UTF-8, UTF-16, cp949 텍스트가 아닙니다. UTF-8로 저장하세요.",
    ),
    "folder_outside": ("name a folder inside the project", "프로젝트 안의 폴더를 지정하세요"),
}
