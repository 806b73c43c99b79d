"""The page's own wording of messages that name a command, under their key with _ for the dot."""

MESSAGES = {
    "land_stale": (
        "it builds on {runs}, revised or discarded since; Rebase brings it up to date",
        "바탕이 된 {runs}이(가) 그 뒤 수정되거나 폐기됐습니다. 리베이스를 누르세요",
    ),
    "land_parents_first": (
        "it builds on {runs}, which your files lack; tick them all in the list, and land them "
        "together",
        "바탕이 된 {runs}이(가) 내 파일에 없습니다. 목록에서 모두 선택해 함께 반영하세요",
    ),
    "land_patch_differs": (
        "The stored patch of {run} is not the one on record. Rebase mends that.",
        "{run}의 저장된 패치가 기록과 다릅니다. 리베이스를 누르세요.",
    ),
    "land_conflict": (
        "{run} conflicts with later edits in {paths}. Nothing was changed. Have the worker "
        "resolve it.",
        "{run}이(가) {paths}의 이후 수정과 충돌합니다. 아무것도 바꾸지 않았습니다. 워커에게 "
        "해결을 맡기세요.",
    ),
    "land_unmergeable": (
        "{run} conflicts with later edits in {paths}. Nothing was changed, and no worker can "
        "merge those. Take the edits back, or apply only the other files, under Other ways.",
        "{run}이(가) {paths}의 이후 수정과 충돌하며 워커도 병합할 수 없습니다. 아무것도 바꾸지 "
        "않았습니다. 수정을 되돌리거나 '다른 방법'에서 나머지 파일만 적용하세요.",
    ),
    "land_damaged": (
        "The stored patch of {run} is damaged. Discard it.",
        "{run}의 저장된 패치가 손상됐습니다. 폐기하세요.",
    ),
    "land_not_in_patch": (
        "What is left of the patch does not touch {path}.",
        "남은 패치는 {path}을(를) 바꾸지 않습니다.",
    ),
    "land_part_applied": (
        "Applied a part of the patch. The rest still waits here.",
        "패치의 일부를 적용했습니다. 나머지는 그대로 남아 있습니다.",
    ),
    "land_not_applied": (
        "{run} was not applied. {why}",
        "{run}을(를) 적용하지 않았습니다. {why}",
    ),
    "land_unresolved": (
        "{run} was not resolved ({why}). It keeps its old patch, and the attempt cost {spent}. "
        "Try again, or discard it.",
        "{run}을(를) 해결하지 못했습니다({why}). 이전 패치는 그대로이고 {spent}이(가) "
        "들었습니다. 다시 시도하거나 폐기하세요.",
    ),
    "patches_force_it": (
        " To apply it all the same, give a reason under Other ways.",
        " 그래도 적용하려면 '다른 방법'에서 이유를 적으세요.",
    ),
    "patches_changed": (
        "{run} has changed since you saw it. Read it again.",
        "{run}의 내용이 본 뒤에 바뀌었습니다. 다시 읽어 주세요.",
    ),
    "patches_short_reason": (
        "Give a reason of {least} characters or more.",
        "이유를 {least}자 이상 적으세요.",
    ),
    "patches_no_patch": ("{run} has no patch.", "{run}에는 패치가 없습니다."),
    "checks_review_missing": (
        "a patch of tier {tier} is for a person to read first; open it, and tick “I have read "
        "this patch”",
        "{tier} 티어의 패치는 사람이 먼저 읽어야 합니다. 열어서 '이 패치를 읽었습니다'를 "
        "선택하세요",
    ),
    "checks_drift": (
        "has changed since the copy, so the patch must be merged",
        "복사한 뒤에 바뀌었으므로 패치를 병합해야 합니다",
    ),
    "checks_patch_changed": (
        "the stored patch is not the one that this run showed and tested; Rebase tests it",
        "저장된 패치가 이 실행이 보여 주고 테스트한 것과 다릅니다. 리베이스를 누르면 테스트합니다",
    ),
    "proof_unreviewed": (
        "unreviewed: no reviewer gave a verdict on this patch",
        "리뷰 안 됨: 이 패치에 판정을 내린 리뷰어가 없습니다",
    ),
    "proof_finding_expectations": (
        "the patch changes what {n:test expects|tests expect}; open it, and accept the changed "
        "tests",
        "패치가 테스트 {n}개의 기대값을 바꿉니다. 열어서 바뀐 테스트를 승인하세요",
    ),
    "proof_finding_unproved": (
        "the patch changes tests or their settings, and has no proof yet; Rebase gives it one",
        "패치가 테스트나 그 설정을 바꾸는데 아직 입증되지 않았습니다. 리베이스를 누르세요",
    ),
    "proof_next_expectations": (
        "Accept the changed tests first.",
        "먼저 바뀐 테스트를 승인하세요.",
    ),
    "result_finding_untested": (
        "the checks have not run on this patch; Rebase runs them",
        "이 패치로 검사를 실행하지 않았습니다. 리베이스를 누르면 실행합니다",
    ),
    "result_next_route_closed": (
        "Once the API route is open, have it go on with Revise.",
        "API 경로가 열리면 수정 요청으로 이어 가세요.",
    ),
    "result_next_refusal": (
        "Add the task again in other words, and discard this run.",
        "작업을 다른 말로 다시 추가하고 이 실행은 폐기하세요.",
    ),
    "runs_not_now": (
        "{run} is {status} by now, so nothing was done.",
        "{run}은(는) 이제 {status} 상태여서 아무것도 하지 않았습니다.",
    ),
    "branch_no_commit": (
        "{root} has no commit to start a branch from. Commit your files first.",
        "{root}에 브랜치를 시작할 커밋이 없습니다. 먼저 파일을 커밋하세요.",
    ),
    "branch_needs_uncommitted": (
        "{run} needs work in {paths} that HEAD does not have, so no branch was written. Commit "
        "that work first.",
        "{run}에는 HEAD에 없는 {paths}의 작업이 필요해 브랜치를 만들지 않았습니다. 그 작업을 "
        "먼저 커밋하세요.",
    ),
    "forge_not_opened": (
        "Nothing was pushed, because of {run}: {why}",
        "{run} 때문에 아무것도 푸시하지 않았습니다: {why}",
    ),
    "forge_no_pull": (
        "{run} has no open pull request.",
        "{run}에는 열린 풀 리퀘스트가 없습니다.",
    ),
    "forge_strangers": (
        "Comments by {names} were left out, for lack of write access.",
        "쓰기 권한이 없는 {names}의 의견은 제외했습니다.",
    ),
    "steer_too_late": (
        "The worker had finished, so the message reached nobody. Your words are kept for a "
        "revision.",
        "워커가 이미 끝나 메시지가 전달되지 않았습니다. 입력한 내용은 수정 요청에 쓸 수 있게 "
        "남겨 두었습니다.",
    ),
    "setup_not_on_patch": (
        "The patch changes {files}, and `setup` has not run on that.",
        "패치가 {files}을(를) 바꾸지만 `setup`은 그 내용으로 실행되지 않았습니다.",
    ),
    "checks_other_branch": (
        "the task was added on the branch {branch}; switch to it, or make a branch under Other "
        "ways",
        "{branch} 브랜치에서 추가한 작업입니다. 그 브랜치로 전환하거나 '다른 방법'에서 브랜치를 "
        "만드세요",
    ),
}
