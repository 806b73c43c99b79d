"""A ledger that several machines share."""

MESSAGES = {
    "away": (
        "The ledger at {server} cannot be reached ({cause}). Check the server and the URL.",
        "원장 서버({server})에 연결할 수 없습니다({cause}). 서버와 URL을 확인하세요.",
    ),
    "refused": (
        "{server} refused a statement ({cause}). Use a database that takes writes, and in which "
        "the schema `cody` is cody's alone.",
        "서버({server})가 명령을 거부했습니다({cause}). 쓰기가 가능하고 `cody` 스키마를 cody만 "
        "쓰는 데이터베이스를 사용하세요.",
    ),
    "no_reply": ("it did not reply in time", "제때 응답하지 않음"),
    "commit_unknown": (
        "The connection to {server} was lost at the last step, so the change may have been made. "
        "Look at `cody status` before you repeat it.",
        "마지막 단계에서 서버({server})와의 연결이 끊겨, 변경이 이미 기록되었을 수 있습니다. "
        "다시 하기 전에 `cody status`로 확인하세요.",
    ),
    "no_rights": (
        "The user in the URL lacks a right at {server} ({cause}). "
        "See the rights in `cody docs shared-ledger`.",
        "URL의 사용자에게 서버({server})의 권한이 부족합니다({cause}). "
        "`cody docs shared-ledger`에서 필요한 권한을 확인하세요.",
    ),
    "no_ledger": (
        "There is no ledger at {server} that this user can see. Run `cody ledger connect`.",
        "서버({server})에 이 사용자가 볼 수 있는 원장이 없습니다. "
        "`cody ledger connect`를 실행하세요.",
    ),
    "other_ledger": (
        "{server} holds another ledger than the one that this machine joined. "
        "Run `cody ledger connect`.",
        "서버({server})의 원장은 이 컴퓨터가 연결했던 원장이 아닙니다. "
        "`cody ledger connect`를 실행하세요.",
    ),
    "newer": (
        "The ledger at {server} is from a newer cody (format {format}), and was left as it is. "
        "Upgrade cody.",
        "서버({server})의 원장은 더 새로운 cody가 만든 것이라(형식 {format}) 그대로 두었습니다. "
        "cody를 업그레이드하세요.",
    ),
    "older": (
        "The ledger at {server} has an older format ({format}). "
        "Upgrade it with `cody ledger connect`.",
        "서버({server})의 원장은 이전 형식({format})입니다. "
        "`cody ledger connect`로 업그레이드하세요.",
    ),
    "unfit": (
        "{server} will not do. Use PostgreSQL {oldest} or later, and a database in UTF8.",
        "이 서버({server})는 쓸 수 없습니다. PostgreSQL {oldest} 이상과 UTF8 DB를 쓰세요.",
    ),
    "no_url": (
        "This machine uses a shared ledger, but its URL is missing. "
        "Run `cody ledger connect`, or `cody ledger disconnect`.",
        "이 컴퓨터는 공유 원장을 쓰는데 URL이 없습니다. "
        "`cody ledger connect` 또는 `cody ledger disconnect`를 실행하세요.",
    ),
    "bad_url": (
        "That is not a PostgreSQL URL. Write postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with an @ in the password as %40, a / as %2F and a % as %25.",
        "PostgreSQL URL이 아닙니다. postgresql://사용자:암호@호스트/데이터베이스 형식으로 쓰고, "
        "암호의 @는 %40, /는 %2F, %는 %25로 바꾸세요.",
    ),
    "bad_member": (
        "A member's name has up to 64 letters, digits and spaces. Give one with --member NAME.",
        "멤버 이름은 글자, 숫자, 공백으로 64자까지 쓸 수 있습니다. --member 이름으로 지정하세요.",
    ),
    "no_member": (
        "There is no member {name}. Those who have connected are: {known}.",
        "그런 멤버가 없습니다: {name}. 연결한 적이 있는 멤버: {known}.",
    ),
    "no_driver": (
        "A shared ledger needs the PostgreSQL driver. Install it with `{line}`.",
        "공유 원장에는 PostgreSQL 드라이버가 필요합니다. `{line}` 명령으로 설치하세요.",
    ),
    "offline": ("It is not asked from here.", "여기서는 서버에 접속하지 않습니다."),
    "found": (
        "shared at {server} as {member}; PostgreSQL {version}, format {format}",
        "{server}에서 공유 중, 멤버 {member}; PostgreSQL {version}, 형식 {format}",
    ),
    "key_from_environment": ("from the environment", "환경 변수에서 읽음"),
    "url_prompt": ("PostgreSQL URL (it is not shown)", "PostgreSQL URL(화면에 보이지 않습니다)"),
    "give_url": (
        "Give the database's URL: `cody ledger connect URL`, or `-` to read it from a pipe.",
        "데이터베이스 URL이 필요합니다. `cody ledger connect URL`로 주거나, 파이프로 주려면 "
        "`-`를 쓰세요.",
    ),
    "not_shared": (
        "This machine has a ledger of its own. Share it with `cody ledger connect`.",
        "이 컴퓨터는 자체 원장을 씁니다. `cody ledger connect`로 공유할 수 있습니다.",
    ),
    "run_at_work": (
        "Run {run} is at work. Wait for it with `cody wait {run}`, then try again.",
        "실행({run})이 진행 중입니다. `cody wait {run}` 명령으로 기다린 뒤 다시 시도하세요.",
    ),
    "url_in_environment": (
        "The URL comes from the variable CODY_LEDGER_URL. Unset it, then disconnect.",
        "URL이 환경 변수 CODY_LEDGER_URL에 있습니다. 변수를 지운 뒤 연결을 해제하세요.",
    ),
    "cannot_leave": (
        "{problem} With --offline, you leave with the last known balance.",
        "{problem} 마지막으로 확인한 잔액으로 해제하려면 --offline을 쓰세요.",
    ),
    "connected": ("Connected to {server} as {member}.", "{server}에 연결했습니다. 멤버: {member}"),
    "first": (
        "This machine is the first: its history, grant, floors and cycle are now the shared ones.",
        "첫 컴퓨터이므로 이 컴퓨터의 기록, 크레딧, 하한, 주기가 공유 원장의 것이 되었습니다.",
    ),
    "later": (
        "It added {added} of spending that the shared balance did not count yet.",
        "공유 잔액에 아직 없던 지출 {added}만큼을 더했습니다.",
    ),
    "standing": (
        "The balance is {balance} and the floor {floor}. `cody config set credit.KEY` now changes "
        "them for everyone.",
        "잔액은 {balance}, 하한은 {floor}입니다. 이제 `cody config set credit.키`는 모두에게 "
        "적용됩니다.",
    ),
    "disconnected": (
        "This machine has its own ledger again, with a balance of {balance}. "
        "It no longer sees what other machines spend.",
        "이 컴퓨터는 다시 자체 원장을 쓰며 잔액은 {balance}입니다. "
        "다른 컴퓨터의 지출은 더 이상 반영되지 않습니다.",
    ),
    "off_here_only": (
        "The shared ledger is away, so only this machine is off. The others will be, at this "
        "machine's first command once it is back.",
        "공유 원장에 연결할 수 없어 이 컴퓨터만 꺼졌습니다. 연결이 돌아온 뒤 이 컴퓨터에서 명령을 "
        "실행하면 다른 컴퓨터도 꺼집니다.",
    ),
    "file_says_off": (
        "`enabled = false` in the config file does not count with a shared ledger. Use `cody off`, "
        "or remove that line.",
        "공유 원장에서는 설정 파일의 `enabled = false`가 적용되지 않습니다. `cody off`를 쓰거나 "
        "그 줄을 지우세요.",
    ),
    "old_figures": (
        "The shared ledger last answered {age} ago. What others have spent since is not shown.",
        "공유 원장의 마지막 응답은 {age} 전입니다. 그 뒤 다른 멤버의 지출은 반영되지 않았습니다.",
    ),
    "silent_hold": (
        "Run {run} of {member} holds {held}, and its machine was last heard of at {at}. If it "
        "will not return: `cody recover {run} --actual USD`, or `--conservative`.",
        "{member} 님의 실행({run})에 예약금 {held}만큼이 묶여 있고, 그 컴퓨터는 {at} 이후 소식이 "
        "없습니다. 돌아오지 않는다면 `cody recover {run} --actual USD` 또는 `--conservative`를 "
        "쓰세요.",
    ),
    "released": (
        "The hold of run {run} has ended, at a cost of {cost}.",
        "실행({run})의 예약금을 정산했습니다. 비용은 {cost}입니다.",
    ),
    "label": ("shared", "공유"),
    "member": (
        "you are {member}, and spent {spent} in this cycle",
        "{member}, 이번 주기 지출 {spent}",
    ),
    "open_to_cap": ("API: {free} is free within your cap", "API: 내 한도까지 {free} 여유"),
    "of_cap": ("{spent} of a cap of {cap}", "{spent} / 한도 {cap}"),
    "column_member": ("member", "멤버"),
    "column_spent": ("spent", "지출"),
    "column_held": ("held", "예약금"),
    "column_cap": ("cap", "한도"),
    "you": ("you", "나"),
    "capped": (
        "{member} may spend {cap} in each cycle, and has spent {spent} in this one.",
        "{member} 님의 주기당 한도는 {cap}이며, 이번 주기 지출은 {spent}입니다.",
    ),
    "uncapped": ("{member} has no cap.", "{member} 님에게는 한도가 없습니다."),
    "needs_sandbox": (
        "{names} came from the environment, which a worker could read without a sandbox, and there "
        "is none: {why}. Mend that, or move it into {file}.",
        "{names} 값이 환경 변수에 있어 샌드박스 없이는 워커가 읽을 수 있는데, 샌드박스가 없습니다: "
        "{why}. 이를 해결하거나 값을 {file} 파일로 옮기세요.",
    ),
    "not_set_up": (
        "The first machine gives the shared ledger its grant and floor. Run `cody setup` first.",
        "첫 컴퓨터가 공유 원장의 크레딧과 하한을 정합니다. 먼저 `cody setup`을 실행하세요.",
    ),
    "no_tls": (
        "{server} did not prove its name over TLS ({cause}). Add ?sslrootcert=FILE to the URL for "
        "your own certificate authority, or ?sslmode=disable on a network that you trust.",
        "{server}이(가) TLS로 자신을 증명하지 못했습니다({cause}). 자체 인증 기관을 쓴다면 URL에 "
        "?sslrootcert=FILE을, 믿을 수 있는 네트워크라면 ?sslmode=disable을 붙이세요.",
    ),
}
