"""Starting, stopping and resuming runs."""

MESSAGES = {
    "dialog_recommended": ("Recommended by the worker", "워커 추천"),
    "dialog_decide": ("Use your own judgement", "알아서 판단해 주세요"),
    "dialog_cautious": ("Take the most cautious way", "가장 안전한 쪽으로 해 주세요"),
    "dialog_more": ("Also possible: ", "그 밖의 선택지: "),
    "died_at_start": (
        "The supervisor died at its start. Run it without --detach to see why.",
        "감독 프로세스가 시작하자마자 종료되었습니다. --detach 없이 실행해 원인을 확인하세요.",
    ),
    "zero_budget": ("The budget must be above 0.", "예산은 0보다 커야 합니다."),
    "bad_prompt": (
        "The prompt is empty, or above the limit of {limit} MB.",
        "내용이 비어 있거나 한도인 {limit} MB를 넘습니다.",
    ),
    "cancelled": ("It was cancelled.", "취소되었습니다."),
    "claude_did_not_start": (
        "Claude Code did not start: {error}. Try `cody doctor`.",
        "Claude Code가 시작되지 않았습니다: {error}. `cody doctor`로 확인하세요.",
    ),
    "time_limit": (
        "It reached its time limit of {seconds:g} s.",
        "제한 시간 {seconds:g}초에 도달했습니다.",
    ),
    "stalled": (
        "It stalled: there was no sign of life for {seconds:g} s.",
        "{seconds:g}초 동안 응답이 없어 중단했습니다.",
    ),
    "copying": ("Copying the repository", "저장소 복사 중"),
    "go_on": ("Go on with `cody revise {run}`", "`cody revise {run}` 명령으로 이어 가세요"),
    "ask_again": ("Ask again", "다시 물어보세요"),
    "questions_expired": (
        "The questions of {run} have expired. {fix}.",
        "{run}의 질문은 답변 기한이 지났습니다. {fix}.",
    ),
    "other_questions": (
        "Run {run} is not waiting for this answer. See `cody show {run}`.",
        "실행 {run}은(는) 이 답변을 기다리고 있지 않습니다. `cody show {run}` 명령으로 확인하세요.",
    ),
    "unanswered": ("Its questions were not answered in time.", "기한 안에 답변을 받지 못했습니다."),
    "supervisor_died": (
        "Its supervisor died. It was settled from its recorded requests.",
        "감독 프로세스가 비정상 종료되어, 기록된 요청으로 정산했습니다.",
    ),
    "only_in_copy": (
        "The latest work is only in {copy}: {error}",
        "마지막 작업은 {copy}에만 남아 있습니다: {error}",
    ),
    "shared_writable": (
        "Shared with your tree, and writable without a sandbox: {names}.",
        "내 작업 트리와 공유되며, 샌드박스가 없어 수정될 수 있습니다: {names}.",
    ),
    "trying_tests": ("Trying the test command", "테스트 명령 시험 중"),
    "role": ("Role: {role}", "역할: {role}"),
    "sending_back": ("Sending the worker back", "워커에게 수정 요청 중"),
    "could_not_go_on": (
        "The worker could not go on after the failed checks: {cause}",
        "검사에 실패한 뒤 워커가 작업을 이어 가지 못했습니다: {cause}",
    ),
    "running_gauntlet": ("Running the gauntlet", "건틀릿 실행 중"),
    "command_exited": (
        "The command exited with {code}.",
        "명령이 종료 코드 {code}(으)로 끝났습니다.",
    ),
    "command_ended": (
        "The command was ended after {seconds} s (worker.test_timeout_s).",
        "{seconds}초가 지나 명령을 중단했습니다(worker.test_timeout_s).",
    ),
    "running_tests": ("Running the tests", "테스트 실행 중"),
    "no_answer": (
        "The worker ended without giving its structured answer.",
        "워커가 정해진 형식의 답을 남기지 않고 끝났습니다.",
    ),
    "start_anew": ('cody run "a task"', 'cody run "작업"'),
    "not_now": (
        "Run {run} is {status}, so `{verb}` does not apply. Next: {fix}.",
        "실행 {run}의 상태({status})에서는 `{verb}`을(를) 할 수 없습니다. 다음: {fix}.",
    ),
    "not_a_folder": (
        "{path} is not a folder. Check --repo.",
        "폴더가 아닙니다: {path}. --repo를 확인하세요.",
    ),
    "unknown_project": (
        "The config has no [projects.{name}], so no rule files were added for it.",
        "설정에 [projects.{name}] 항목이 없어 규칙 파일을 추가하지 않았습니다.",
    ),
    "unknown_effort": (
        "The effort must be one of {efforts}.",
        "노력도는 다음 중 하나여야 합니다: {efforts}.",
    ),
    "untrusted": (
        "The commands of cody.toml did not run. Allow them with `cody trust`.",
        "cody.toml의 명령을 실행하지 않았습니다. `cody trust`로 허용하세요.",
    ),
    "fix_trust": ("run `cody trust`", "`cody trust`를 실행하세요"),
    "fix_set_test": ("set `test` in cody.toml", "cody.toml에 `test`를 적으세요"),
    "needs_tests": (
        "Tier {tier} needs a test command. Pass --test, or {fix}.",
        "{tier} 티어에는 테스트 명령이 필요합니다. --test를 주거나 {fix}.",
    ),
    "not_stopped": (
        "Run {run} has not stopped yet. Cancel it again, or end its `cody` process yourself.",
        "실행 {run}이(가) 아직 멈추지 않았습니다. 다시 취소하거나 `cody` 프로세스를 직접 "
        "종료하세요.",
    ),
    "busy": (
        "Run {run} is at work. Wait with `cody wait {run}`, or cancel it.",
        "실행 {run}이(가) 진행 중입니다. `cody wait {run}` 명령으로 기다리거나 취소하세요.",
    ),
    "ask_has_no_patch": (
        "{run} is an ask, which has no patch. See `cody show {run}`.",
        "{run}은(는) 질의여서 패치가 없습니다. `cody show {run}` 명령으로 확인하세요.",
    ),
    "no_copy": (
        "Run {run} has no copy any more, or never had one. Start anew.",
        "실행 {run}의 사본이 없습니다. 새로 시작하세요.",
    ),
    "still_waiting": (
        "Still at it, after {minutes:minute|minutes}",
        "{minutes}분째 진행 중",
    ),
}
