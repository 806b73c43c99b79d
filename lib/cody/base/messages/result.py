"""A run's result, and what to do next."""

MESSAGES = {
    "headline_failing": ("finished, but fails its checks", "끝났지만 검사를 통과하지 못함"),
    "headline_flagged": ("finished, but the check has findings", "끝났지만 검사에서 지적이 나옴"),
    "headline_waiting": ("waiting for answers", "답변 대기 중"),
    "headline_review_required": ("ready for your review", "직접 검토 필요"),
    "next_queued": ("cody queue run", "cody queue run"),
    "next_running": ("cody wait {run}", "cody wait {run}"),
    "next_waiting": ('cody answer {run} "your answer"', 'cody answer {run} "답변"'),
    "finding_waiting": ("the worker is waiting for answers", "워커가 답변을 기다리고 있습니다"),
    "finding_unfinished": (
        "the worker did not finish. {reason}",
        "워커가 작업을 끝내지 못했습니다. {reason}",
    ),
    "finding_unread": (
        "the worker did not read {files}",
        "워커가 읽지 않은 파일이 있습니다: {files}",
    ),
    "finding_tests": ("the tests failed on this patch", "이 패치에서 테스트가 실패했습니다"),
    "finding_gauntlet": (
        "the gauntlet failed on this patch",
        "이 패치가 건틀릿을 통과하지 못했습니다",
    ),
    "finding_untested": (
        "the checks have not run on this patch; `cody rebase {run}` runs them",
        "이 패치는 아직 검사하지 않았습니다. `cody rebase {run}` 명령으로 검사하세요",
    ),
    "ignored_file": (
        "{name}  (git ignores it: not in the patch)",
        "{name}  (git이 무시하는 파일이라 패치에 없음)",
    ),
    "recommended": ("   Recommended: {option}", "   추천: {option}"),
    "and_more": ("and {n:,} more", "외 {n:,}개"),
    "binary": ("binary", "바이너리"),
    "gauntlets_command": ("the gauntlet's", "건틀릿의 명령"),
    "tests_not_run": ("not run on this patch", "이 패치에서는 실행하지 않음"),
    "no_tests": ("none: no test command was given", "없음: 테스트 명령이 지정되지 않음"),
    "tests_passed": ("passed  ({command})", "통과  ({command})"),
    "tests_failed": ("FAILED  ({command})", "실패  ({command})"),
    "rules_unread": ("NOT READ: {files}", "읽지 않음: {files}"),
    "rules_read": ("read {n:file|files}", "{n}개 파일을 읽음"),
    "sandbox_both": ("worker and tests", "워커와 테스트"),
    "sandbox_worker": ("worker only", "워커만"),
    "sandbox_tests": ("tests only", "테스트만"),
    "sandbox_none": (
        "none: code that the worker wrote could use your rights",
        "없음: 워커가 쓴 코드가 내 권한으로 실행될 수 있음",
    ),
    "on_subscription": ("on the subscription", "구독으로 처리"),
    "estimated": ("{amount} of it estimated", "그중 {amount}는 추정"),
    "emergency": ("emergency: {cause}", "비상: {cause}"),
    "cost": ("{cost} of {budget}", "예산 {budget} 중 {cost}"),
    "next_applied": ("cody undo {run} takes it back", "되돌리려면 cody undo {run}"),
    "next_unfinished": (
        'cody revise {run} "go on"{more}, or cody discard {run}',
        'cody revise {run} "계속해 줘"{more} 또는 cody discard {run}',
    ),
    "next_route_closed": (
        'once the API route is open, cody revise {run} "go on"; or cody discard {run}',
        'API 경로가 열린 뒤 cody revise {run} "계속해 줘" 또는 cody discard {run}',
    ),
    "next_refusal": (
        "cody run, with the task in other words; then cody discard {run}",
        "작업을 다른 표현으로 바꿔 cody run, 그다음 cody discard {run}",
    ),
    "next_untested": (
        "cody rebase {run} runs its tests",
        "cody rebase {run} 명령으로 테스트를 실행하세요",
    ),
    "next_failing": (
        'cody revise {run} "what to do", or cody discard {run}',
        'cody revise {run} "할 일" 또는 cody discard {run}',
    ),
    "next_flagged": (
        'cody revise {run} "what to change", or {apply} --force-check "reason"',
        'cody revise {run} "바꿀 점" 또는 {apply} --force-check "이유"',
    ),
    "next_ready": ("cody diff {run}, then {apply}", "cody diff {run} 확인 후 {apply}"),
    "mark_tests_passed": ("tests passed", "테스트 통과"),
    "mark_tests_failed": ("tests failed", "테스트 실패"),
    "mark_untested": ("untested", "테스트 안 함"),
    "mark_gauntlet_failed": ("gauntlet failed", "건틀릿 실패"),
    "mark_rejected": ("reviewer: do not apply", "리뷰어: 적용 반대"),
    "mark_approved": ("reviewer approves", "리뷰어 승인"),
    "mark_rules_unread": ("rules unread", "규칙을 읽지 않음"),
    "mark_findings": ("{n:finding|findings}", "지적 {n}건"),
    "withheld": (
        "{files}\ngit stores these encrypted. If the tests need one, name it in "
        "`copy.open_encrypted`.",
        "{files}\ngit이 암호화해 저장하는 파일입니다. 테스트에 필요하면 `copy.open_encrypted`에 "
        "적으세요.",
    ),
    "rules_handed": (
        "{n:file was|files were} put into the worker's instructions; it cannot show that it read "
        "them",
        "파일 {n}개를 워커의 지침에 넣었습니다. 읽었는지는 확인할 수 없습니다",
    ),
    "tokens": (
        "{tokens:,} tokens on your {names} login",
        "{names} 로그인으로 토큰 {tokens:,}개",
    ),
}
