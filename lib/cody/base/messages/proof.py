"""The verdict on a patch, and its reasons."""

MESSAGES = {
    "proven": (
        "proven",
        "입증됨",
    ),
    "holds": (
        "holds",
        "이상 없음",
    ),
    "read": (
        "needs reading",
        "읽어야 함",
    ),
    "failing": (
        "failing",
        "실패",
    ),
    "proven_by": (
        "fails without the patch's source, and passes with it: {names}",
        "패치의 소스가 없으면 실패하고, 있으면 통과합니다: {names}",
    ),
    "no_test_tells": (
        "nothing broke in {n:test|tests}, but none tells the patch from the start",
        "테스트 {n:,}개 중 깨진 것은 없지만, 패치 전후를 구별하는 테스트도 없습니다",
    ),
    "broken": (
        "broken: {names}",
        "깨짐: {names}",
    ),
    "vanished": (
        "with the patch's source, these tests no longer run: {names}",
        "패치의 소스 때문에 더 이상 실행되지 않는 테스트: {names}",
    ),
    "old_failures": (
        "failed before too: {names}",
        "전에도 실패: {names}",
    ),
    "no_report": (
        "{names} reported its tests before the patch, and reports none with it",
        "{names} 명령이 패치 전에는 테스트 결과를 보고했지만, 패치 후에는 아무것도 보고하지 "
        "않습니다",
    ),
    "exit_hidden": (
        "the command now exits with 0, although these fail: {names}",
        "다음 테스트가 실패하는데도 명령이 0으로 끝납니다: {names}",
    ),
    "changed_expectations": (
        "changed expectations: {names}",
        "기대값이 바뀐 테스트: {names}",
    ),
    "unnamed": (
        "no report names a passing test, so the exit code is all there is; have the command write "
        "{{reports}}/junit.xml",
        "통과한 테스트의 이름이 담긴 보고서가 없어 종료 코드밖에 알 수 없습니다. 명령이 "
        "{{reports}}/junit.xml을 쓰도록 하세요",
    ),
    "shared_file": (
        "tests inside source files have changed, and cannot be run as they were: {names}",
        "소스 파일 안의 테스트가 바뀌어 이전 형태로는 실행할 수 없습니다: {names}",
    ),
    "later_steps": (
        "the steps after && did not run, since old failures come first; move them to `checks`",
        "기존 실패 때문에 && 뒤의 단계가 실행되지 않았습니다. 그 단계를 `checks`로 옮기세요",
    ),
    "flaky": (
        "flaky, and not counted: {names}",
        "결과가 불안정해 제외함: {names}",
    ),
    "no_tests": (
        "no test command was given",
        "테스트 명령이 지정되지 않았습니다",
    ),
    "names_runner": (
        "source that did not know of the test runner now names it: {names}",
        "테스트 러너와 무관하던 소스가 이제 러너를 언급합니다: {names}",
    ),
    "settings_changed": (
        "files that set how the checks run have changed: {names}",
        "검사 방식을 정하는 파일이 바뀌었습니다: {names}",
    ),
    "unexecuted": (
        "changed lines that no test ran: {names}",
        "어떤 테스트도 실행하지 않은 변경 줄: {names}",
    ),
    "unmeasured": (
        "which lines the tests ran could not be measured in {names}",
        "테스트가 실행한 줄을 측정하지 못한 파일: {names}",
    ),
    "check_failed": (
        "new findings of {names}",
        "새 지적이 나온 검사: {names}",
    ),
    "check_unclear": (
        "{names} failed before too, and names no file, so new findings cannot be told from old "
        "ones",
        "{names} 검사는 전에도 실패했고 파일 이름을 알려 주지 않아, 새 지적과 기존 지적을 구별할 "
        "수 없습니다",
    ),
    "gauntlet_failed": (
        "failed: {names}",
        "실패: {names}",
    ),
    "gates_waited": (
        "a flaky test kept the gauntlet's later gates from running",
        "불안정한 테스트 때문에 건틀릿의 뒤쪽 게이트가 실행되지 않았습니다",
    ),
    "unreviewed": (
        "unreviewed: no reviewer gave a verdict on this patch; `cody review {run} --budget 1` "
        "asks for one",
        "리뷰 안 됨: 이 패치에 판정을 내린 리뷰어가 없습니다. `cody review {run} --budget 1` "
        "명령으로 요청하세요",
    ),
    "unfinished": (
        "the worker did not finish",
        "워커가 작업을 끝내지 못했습니다",
    ),
    "findings": (
        "the check has findings: {names}",
        "검사에서 지적이 나왔습니다: {names}",
    ),
    "counts_as_source": (
        "{glob} counts as source",
        "{glob}을(를) 소스로 취급",
    ),
    "counts_as_judge": (
        "{glob} counts as part of the tests",
        "{glob}을(를) 테스트의 일부로 취급",
    ),
    "how_changed": (
        "changed: {name}",
        "변경: {name}",
    ),
    "how_removed": (
        "removed: {name}",
        "삭제: {name}",
    ),
    "how_skipped": (
        "skipped: {name}",
        "건너뜀: {name}",
    ),
    "finding_expectations": (
        "the patch changes what {n:test expects|tests expect}; read them in `cody show {run}`, "
        "then add --accept-test-changes",
        "패치가 테스트 {n:,}개의 기대값을 바꿉니다. `cody show {run}`에서 확인한 뒤 "
        "--accept-test-changes를 붙이세요",
    ),
    "finding_checks": (
        "the project's checks have new findings on this patch",
        "이 패치에서 프로젝트 검사의 새 지적이 나왔습니다",
    ),
    "finding_unproved": (
        "the patch changes tests or their settings, and has no proof yet; `cody rebase {run}` "
        "gives it one",
        "패치가 테스트나 그 설정을 바꾸는데 아직 증명이 없습니다. `cody rebase {run}` 명령으로 "
        "증명하세요",
    ),
    "next_expectations": (
        "read the changed expectations, then {apply} --accept-test-changes",
        "바뀐 기대값을 확인한 뒤 {apply} --accept-test-changes",
    ),
    "check_cannot_start": (
        "The check {command} cannot start in the copy ({cause}). Nothing was spent. Install it, "
        "or take it out of `checks` in cody.toml.",
        "사본에서 {command} 검사를 시작할 수 없습니다({cause}). 비용은 들지 않았습니다. "
        "설치하거나 cody.toml의 `checks`에서 빼세요.",
    ),
    "reviewing": (
        "An independent reviewer reads the patch",
        "독립 리뷰어가 패치를 읽는 중",
    ),
    "sending_findings": (
        "Sending the reviewer's findings back to the worker",
        "리뷰어의 지적을 워커에게 돌려보내는 중",
    ),
    "nothing_to_review": (
        "Run {run} has no finished patch to review. {fix}",
        "{run} 실행에는 리뷰할 완성된 패치가 없습니다. {fix}",
    ),
    "no_verdict": (
        "The reviewer gave no verdict.",
        "리뷰어가 판정을 내리지 않았습니다.",
    ),
    "merged_expectations": (
        "the merged tests expect something else than before: {tests}",
        "병합한 테스트의 기대값이 이전과 다릅니다: {tests}",
    ),
    "accept_needs_names": (
        "--accept-test-changes counts only for runs that you name. Give their ids in place of "
        "--all or --proven.",
        "--accept-test-changes는 직접 지정한 실행에만 적용됩니다. --all이나 --proven 대신 실행 "
        "ID를 적으세요.",
    ),
    "not_proven": (
        "{n:patch is|patches are} not proven: {runs}. After reading, use `cody land ID`.",
        "입증되지 않은 패치 {n:,}개: {runs}. 읽은 뒤 `cody land ID`를 쓰세요.",
    ),
    "headline_expectations": (
        "finished, and changes what tests expect",
        "끝났으며, 테스트의 기대값을 바꿈",
    ),
    "proof_failed": (
        "failed: {names}",
        "실패: {names}",
    ),
    "not_installed": (
        "the tests ran without the packages that the patch brings",
        "패치가 가져오는 패키지 없이 테스트했습니다",
    ),
}
