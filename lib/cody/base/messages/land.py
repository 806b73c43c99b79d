"""Landing several patches at once."""

MESSAGES = {
    # Runs that build on others.
    "other_project": (
        "Run {run} works on another project. Name only runs of one project.",
        "실행 {run}은(는) 다른 프로젝트의 작업입니다. 한 프로젝트의 실행만 지정하세요.",
    ),
    "parent_at_work": (
        "Run {run} is {status}, so nothing can build on it yet. Wait with `cody wait {run}`.",
        "실행 {run}의 상태({status})에서는 그 위에 작업할 수 없습니다. "
        "`cody wait {run}` 명령으로 기다리세요.",
    ),
    "parent_without_patch": (
        "Run {run} is {status}, and has no patch to build on. Leave out `--on {run}`.",
        "실행 {run}({status})에는 바탕으로 삼을 패치가 없습니다. `--on {run}`을(를) 빼세요.",
    ),
    "patch_differs": (
        "The stored patch of run {run} is not the one on record. `cody rebase {run}` mends that.",
        "실행 {run}의 저장된 패치가 기록과 다릅니다. `cody rebase {run}` 명령으로 바로잡으세요.",
    ),
    "stale": (
        "it builds on {runs}, revised or discarded since; `cody rebase {run}` brings it up to date",
        "바탕이 된 실행({runs})이 그 뒤에 수정되거나 버려졌습니다. "
        "`cody rebase {run}` 명령으로 맞추세요",
    ),
    "next_stale": (
        "cody rebase {run} brings it up to date with the runs that it builds on",
        "cody rebase {run} 명령으로 바탕이 된 실행에 맞추세요",
    ),
    "parents_first": (
        "it builds on {runs}, which your files lack; `cody land {ids}` lands them together",
        "바탕이 된 실행({runs})이 아직 적용되지 않았습니다. `cody land {ids}` 명령으로 함께 "
        "반영하세요",
    ),
    # Merging.
    "conflict": (
        "The patch of run {run} conflicts with later edits in {paths}. Nothing was changed. "
        "`cody rebase {run} --resolve` has its worker merge them.",
        "실행 {run}의 패치가 그 뒤의 수정과 충돌합니다({paths}). 아무것도 바꾸지 않았습니다. "
        "`cody rebase {run} --resolve` 명령으로 워커에게 병합을 맡기세요.",
    ),
    "unmergeable": (
        "The patch of run {run} conflicts with later edits in {paths}. Nothing was changed, and no "
        "worker can merge those. Take the edits back, or apply the rest with "
        "`cody apply {run} --only PATH`.",
        "실행 {run}의 패치가 그 뒤의 수정과 충돌합니다({paths}). 아무것도 바꾸지 않았고, 워커도 "
        "병합할 수 없습니다. 그 수정을 되돌리거나 `cody apply {run} --only PATH` 명령으로 나머지만 "
        "적용하세요.",
    ),
    "damaged": (
        "The stored patch of run {run} is damaged. Discard it with `cody discard {run}`.",
        "실행 {run}의 저장된 패치가 손상되었습니다. `cody discard {run}` 명령으로 버리세요.",
    ),
    # Refusals of a whole landing.
    "commit_or_branch": (
        "--branch leaves your files alone, so there is nothing to --commit. Pass one of them.",
        "--branch는 파일을 바꾸지 않으므로 --commit과 함께 쓸 수 없습니다. 하나만 쓰세요.",
    ),
    "not_in_patch": (
        "What is left of the patch of run {run} does not touch {path}. `cody show {run}` lists its "
        "files.",
        "실행 {run}의 남은 패치에는 {path}이(가) 없습니다. 파일 목록은 `cody show {run}` 명령으로 "
        "볼 수 있습니다.",
    ),
    "changed_meanwhile": (
        "Changed while the patches were tested: {paths}. Nothing was written. Run the command "
        "again.",
        "패치를 테스트하는 동안 바뀐 파일이 있습니다({paths}). 아무것도 쓰지 않았습니다. 명령을 "
        "다시 실행하세요.",
    ),
    "not_applied": (
        "Run {run} was not applied. {why} Next: {fix}",
        "실행 {run}을(를) 적용하지 않았습니다. {why} 다음: {fix}",
    ),
    # Progress.
    "merging": ("Merging {n:patch|patches} onto your files", "패치 {n}개를 내 파일에 병합하는 중"),
    "testing": ("Testing with {n:patch|patches}: {what}", "패치 {n}개로 테스트하는 중: {what}"),
    "testing_tree": ("Testing your files alone: {what}", "패치 없이 테스트하는 중: {what}"),
    "what_gauntlet": ("the gauntlet", "건틀릿"),
    # Why a patch is left.
    "no_changes": ("It changed nothing.", "바꾼 것이 없습니다."),
    "needs_parents": (
        "It builds on {runs}, which did not land.",
        "바탕이 된 실행({runs})이 반영되지 않았습니다.",
    ),
    "needs_setup": (
        "It changes {paths}, so `setup` must run on it, with the network.",
        "{paths}을(를) 바꾸므로 이 패치에서 네트워크를 쓰는 `setup`을 실행해야 합니다.",
    ),
    "in_conflict": (
        "It conflicts with {other} in {paths}.",
        "{paths}에서 {other}과(와) 충돌합니다.",
    ),
    "with_runs": ("run {runs}", "실행 {runs}"),
    "with_your_edits": ("later edits", "그 뒤의 수정"),
    "not_text": ("No worker can merge {paths}.", "{paths}은(는) 워커도 병합할 수 없습니다."),
    "fails_alone": (
        "It fails on your files as they are now: {tests}.",
        "지금의 파일에서는 실패합니다: {tests}.",
    ),
    "fails_after": (
        "It fails together with the {n:patch|patches} before it: {tests}.",
        "앞의 패치 {n}개와 함께 쓰면 실패합니다: {tests}.",
    ),
    "merged_finding": (
        "Once merged, it has a finding: {why}",
        "병합한 결과에 지적 사항이 있습니다: {why}",
    ),
    "red_tree": (
        "No patch is to blame: your files fail without it too ({tests}).",
        "패치 탓이 아닙니다. 패치가 없어도 실패합니다({tests}).",
    ),
    "mend_tree": ("mend those tests, then cody land {run}", "그 테스트를 고친 뒤 cody land {run}"),
    # The result.
    "landed": (
        "Landed {n} of {total:patch|patches} in {place}.",
        "패치 {total}개 중 {n}개를 {place}에 반영했습니다.",
    ),
    "would_land": (
        "Would land {n} of {total:patch|patches} in {place}, and wrote nothing.",
        "패치 {total}개 중 {n}개를 {place}에 반영할 수 있습니다. 아무것도 쓰지 않았습니다.",
    ),
    "none_landed": (
        "No patch landed, and nothing was changed.",
        "반영된 패치가 없고, 아무것도 바꾸지 않았습니다.",
    ),
    "nothing_to_land": (
        "This project has no patch that is ready to land. See `cody runs`.",
        "이 프로젝트에는 반영할 패치가 없습니다. `cody runs`로 확인하세요.",
    ),
    "test_runs": ("Tested {n:tree|trees}.", "트리 {n}개를 테스트했습니다."),
    "label_landed": ("Landed", "반영"),
    "label_passes": ("Passes", "통과"),
    "label_left": ("Left", "제외"),
    "fix": ("Next: {fix}", "다음: {fix}"),
    "not_taken": (
        "Run {run} does not pass its own check: {why}",
        "실행 {run}은(는) 자체 검사를 통과하지 못해 제외했습니다: {why}",
    ),
    "untested": (
        "No tests ran on the merged files.",
        "병합한 파일에서 테스트를 실행하지 않았습니다.",
    ),
    "part_applied": (
        "Applied a part of the patch. `cody apply {run}` applies the rest.",
        "패치의 일부를 적용했습니다. 나머지는 `cody apply {run}` 명령으로 적용합니다.",
    ),
    "next_undo": (
        "cody undo {run} takes the whole landing back",
        "반영 전체를 되돌리려면 cody undo {run}",
    ),
    "undone": (
        "Took back the landing of {runs}: {n:file|files} restored.",
        "실행 {runs}의 반영을 되돌렸습니다. 파일 {n}개를 복원했습니다.",
    ),
    # Resolving a conflict.
    "marker": ("holds the marker of a merge conflict", "병합 충돌 표시가 남아 있습니다"),
    "resolving": ("Resolving, for at most {budget}", "충돌 해결 중(최대 {budget})"),
    "worker_asks": ("the worker asks: {question}", "워커의 질문: {question}"),
    "nothing_left": ("nothing was left of the patch", "패치에 남은 변경이 없습니다"),
    "budget_without_resolve": (
        "A rebase costs nothing, so --budget goes only with --resolve.",
        "리베이스에는 비용이 들지 않습니다. --budget은 --resolve와 함께만 쓰세요.",
    ),
    "unresolved": (
        "Run {run} was not resolved ({why}). It keeps its old patch, and the attempt cost "
        "{spent}. Try `cody rebase {run} --resolve` again. Or make the change of "
        "`cody diff {run}` by hand, and then use `cody discard {run}`.",
        "실행 {run}의 충돌을 해결하지 못했습니다({why}). 이전 패치는 그대로이고, 이번 시도에 "
        "{spent}이(가) 들었습니다. `cody rebase {run} --resolve`로 다시 시도하거나, "
        "`cody diff {run}`의 변경을 직접 반영한 뒤 `cody discard {run}`으로 버리세요.",
    ),
    "not_caught_up": (
        "The worker saw the files as they were. {error}",
        "워커는 예전 파일을 보고 작업했습니다. {error}",
    ),
    "name_runs": (
        "Name the runs to land, or pass one of --all and --proven.",
        "반영할 실행을 지정하거나, --all과 --proven 중 하나를 붙이세요.",
    ),
    "built_on": (
        "Run {run} cannot be taken back alone: {runs} builds on it. Take that back first, or the "
        "whole landing.",
        "실행 {run}만 되돌릴 수는 없습니다. {runs}이(가) 그 위에 만들어졌습니다. 그것을 먼저 "
        "되돌리거나 반영 전체를 되돌리세요.",
    ),
    "entangled": (
        "Run {run} cannot be taken back alone: another patch of its landing changed the lines "
        "beside its own, in {paths}. Take back the whole landing, and land the others again.",
        "실행 {run}만 되돌릴 수는 없습니다. 함께 반영한 다른 패치가 {paths}에서 바로 옆 줄을 "
        "바꿨습니다. 반영 전체를 되돌린 뒤 나머지를 다시 반영하세요.",
    ),
    "rest_untested": (
        "The other patches of the landing stay, and were not tested without it.",
        "함께 반영한 다른 패치는 그대로 남으며, 이 패치 없이 테스트하지는 않았습니다.",
    ),
    "several_branches": (
        "These tasks were added on different branches. Land those of each branch by themselves.",
        "서로 다른 브랜치에서 추가한 작업입니다. 브랜치별로 따로 반영하세요.",
    ),
    "locking": ("Locking {paths} again", "{paths} 다시 잠그는 중"),
    "cannot_lock": (
        "{paths} has changed on both sides, and cannot be locked again unasked",
        "{paths}이(가) 양쪽에서 바뀌었고, 묻지 않고 다시 잠글 수 없습니다",
    ),
}
