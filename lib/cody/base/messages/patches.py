"""Applying, undoing and discarding a patch."""

MESSAGES = {
    "force_it": (
        ' To apply it all the same, pass --force-check "your reason".',
        ' 그래도 적용하려면 --force-check "이유"를 붙이세요.',
    ),
    "refused": (
        "The check refuses run {run}, and nothing was changed.{fix}",
        "실행 {run}이(가) 검사를 통과하지 못해 아무것도 바꾸지 않았습니다.{fix}",
    ),
    "changed": (
        "The patch of run {run} has changed since you saw it. Read `cody diff {run}` again.",
        "확인한 뒤에 실행 {run}의 패치가 바뀌었습니다. `cody diff {run}` 명령으로 다시 읽으세요.",
    ),
    "closed": ("the run is {status}", "실행 상태: {status}"),
    "short_reason": (
        "--force-check needs a reason of {least} characters or more.",
        "--force-check에는 {least}자 이상의 이유가 필요합니다.",
    ),
    "not_committed": (
        "The patch is applied, but not committed. {error}",
        "패치는 적용했지만 커밋하지 못했습니다. {error}",
    ),
    "passes": ("the patch passes", "패치가 검사를 통과했습니다"),
    "is_refused": ("the patch is refused", "패치가 거부되었습니다"),
    "nothing_to_apply": (
        "Run {run} changed nothing, so there is nothing to apply.",
        "실행 {run}은(는) 바꾼 것이 없어 적용할 내용이 없습니다.",
    ),
    "applied": ("applied to {root}", "{root}에 적용됨"),
    "undone": (
        "Run {run} is undone: {n:file|files} restored.",
        "실행 {run}을(를) 되돌렸습니다. 파일 {n}개를 복원했습니다.",
    ),
    "discarded": ("Run {run} is discarded.", "실행 {run}을(를) 폐기했습니다."),
    "no_patch": (
        "Run {run} has no patch. See `cody show {run}`.",
        "실행 {run}에는 패치가 없습니다. `cody show {run}` 명령으로 확인하세요.",
    ),
    "commit_of_patch": ("{commit}  the patch: {files}", "{commit}  패치: {files}"),
    "commit_of_your_edits": (
        "{commit}  your own uncommitted edits, staged or not: {files}",
        "{commit}  커밋하지 않았던 내 수정(스테이징 여부 무관): {files}",
    ),
    "edits_were_committed": (
        "Your own edits to {files} were committed first, as {commit}.",
        "{files}의 내 수정은 먼저 커밋 {commit}(으)로 기록했습니다.",
    ),
    "commit_stays": ("These commits stay in your history:", "다음 커밋은 이력에 남습니다:"),
}
