"""A ledger that several machines share."""

MESSAGES = {
    "away": (
        "The ledger at {server} cannot be reached ({cause}).",
        "원장 서버({server})에 연결할 수 없습니다({cause}).",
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
    "not_set_up": (
        "The first machine gives the shared ledger its grant and floor. Run `cody setup` first.",
        "첫 컴퓨터가 공유 원장의 크레딧과 하한을 정합니다. 먼저 `cody setup`을 실행하세요.",
    ),
}
