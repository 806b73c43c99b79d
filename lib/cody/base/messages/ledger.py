"""The money ledger, and `cody ledger`."""

MESSAGES = {
    "damaged": (
        "The ledger {path} is damaged ({cause}), and was left as it is. Restore a backup, or move "
        "it away and give the balance with `cody ledger anchor`.",
        "원장({path})이 손상되어({cause}) 그대로 두었습니다. 백업을 복원하거나, 파일을 다른 곳으로 "
        "옮긴 뒤 `cody ledger anchor`로 잔액을 입력하세요.",
    ),
    "not_ours": ("it is empty, or not cody's", "비어 있거나 cody의 파일이 아님"),
    "newer": (
        "The ledger {path} is from a newer cody (format {format}). Upgrade cody.",
        "원장({path})은 더 새로운 cody가 만든 것입니다(형식 {format}). cody를 업그레이드하세요.",
    ),
    "locked": (
        "The ledger {path} is locked by another program. Close that program and try again.",
        "다른 프로그램이 원장({path})을 잠갔습니다. 그 프로그램을 닫고 다시 시도하세요.",
    ),
    "unwritable": (
        "The ledger {path} cannot be written ({cause}). Check its rights and the free space.",
        "원장({path})에 쓸 수 없습니다({cause}). 권한과 남은 공간을 확인하세요.",
    ),
    "missing_row": (
        "row {row} of {table} points at a missing row of {other}",
        "{table}의 {row}번 행이 {other}에 없는 행을 가리킵니다",
    ),
    "wrong_totals": (
        "the rows disagree with the running total of charges",
        "청구 누계가 기록과 맞지 않습니다",
    ),
    "wrong_hours": (
        "the rows disagree with spending by the hour",
        "시간별 지출이 기록과 맞지 않습니다",
    ),
    "wrong_holds": ("the rows disagree with the open holds", "열린 예약금이 기록과 맞지 않습니다"),
    "wrong_reservations": (
        "the rows disagree with the open reservations",
        "진행 중인 요청이 기록과 맞지 않습니다",
    ),
    "wrong_settlements": ("the rows disagree with the settlements", "정산이 기록과 맞지 않습니다"),
    "stale_figure": (
        "That figure is older than the last anchor or the cycle's start. "
        "Reload the page and try again.",
        "그 금액은 마지막 기준 잔액이나 주기의 시작보다 오래되었습니다. "
        "페이지를 새로 고친 뒤 다시 시도하세요.",
    ),
    "cycle_expired": (
        "The cycle has expired. Enter the present one with `cody setup`, then {action}.",
        "주기가 끝났습니다. `cody setup`으로 현재 주기를 입력한 뒤 {action}.",
    ),
    "cycle_not_started": (
        "The cycle has not started. Enter the present one with `cody setup`, then {action}.",
        "주기가 아직 시작되지 않았습니다. `cody setup`으로 현재 주기를 입력한 뒤 {action}.",
    ),
    "to_anchor": ("anchor", "잔액을 입력하세요"),
    "to_topup": ("top up", "충전을 기록하세요"),
    "budget_spent": (
        "The budget is used up: {left} is left, and the next request needs {needed} set aside.",
        "예산을 다 썼습니다. {left} 남았는데 다음 요청에는 {needed}의 여유가 필요합니다.",
    ),
    "still_running": (
        "Run {run} is still running, so there is nothing to correct.",
        "실행({run})이 아직 진행 중이라 바로잡을 것이 없습니다.",
    ),
    "used_no_credit": (
        "Run {run} used no credit, so there is nothing to correct.",
        "실행({run})이 크레딧을 쓰지 않아 바로잡을 것이 없습니다.",
    ),
    "below_measured": (
        "The API itself reported {measured} for run {run}. "
        "Give the run's whole cost, which is at least that.",
        "API가 이 실행({run})에 대해 알린 금액만 {measured}입니다. "
        "그 이상인 전체 비용을 입력하세요.",
    ),
    "wrote": ("Wrote {path}.", "저장했습니다: {path}"),
    "added": (
        "Added {added}. The balance is {balance}.",
        "{added} 충전을 기록했습니다. 잔액은 {balance}입니다.",
    ),
    "anchored": (
        "Anchored at {amount}. The estimate was {verdict}.",
        "잔액을 {amount}에 맞췄습니다. 추정치는 {verdict}.",
    ),
    "right": ("right", "정확했습니다"),
    "too_high": ("{expected}, which is {gap} too high", "{expected}였고, {gap}만큼 높았습니다"),
    "too_low": ("{expected}, which is {gap} too low", "{expected}였고, {gap}만큼 낮았습니다"),
    "since_then": (
        "With what was recorded since then, the balance is {balance}.",
        "그 뒤의 기록을 더하면 잔액은 {balance}입니다.",
    ),
    "far_too_high": (
        "That is a large gap. Something else may be spending this credit, "
        "or a price in cody may be too low.",
        "차이가 큽니다. 다른 곳에서 이 크레딧을 쓰고 있거나 cody의 가격표가 낮을 수 있습니다.",
    ),
    "far_too_low": (
        "That is a large gap. Credit may have been added, "
        "or interrupted requests cost less than was reserved.",
        "차이가 큽니다. 크레딧이 충전되었거나 중단된 요청의 비용이 예약보다 적었을 수 있습니다.",
    ),
    "verified": (
        "Every sum agrees with the rows ({hold:hold|holds}, {charge:charge|charges}, "
        "{anchor:anchor|anchors}). The balance is {balance}.",
        "모든 합계가 기록과 맞습니다(예약금 {hold}건, 청구 {charge}건, 기준 잔액 {anchor}건). "
        "잔액은 {balance}입니다.",
    ),
    "wrong": ("wrong: ", "오류: "),
    "restore": (
        "Restore a backup, or move the ledger away and use `cody ledger anchor`.",
        "백업을 복원하거나, 원장을 다른 곳으로 옮긴 뒤 `cody ledger anchor`를 실행하세요.",
    ),
    "own_file": (
        "{path} is one of cody's own files. Choose another name.",
        "cody가 쓰는 파일입니다: {path}. 다른 이름을 고르세요.",
    ),
}
