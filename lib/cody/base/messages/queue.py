"""The backlog and its runner."""

MESSAGES = {
    "stopped_not": (
        "{n:,} queued, and the batch has not ended. If no runner is at work, `cody queue run` "
        "goes on.",
        "{n:,}건 대기 중이며 아직 끝나지 않았습니다. 러너가 없다면 `cody queue run`으로 이어 "
        "가세요.",
    ),
    "stopped_empty": (
        "The queue is empty. Add to it with `cody queue add`.",
        "대기열이 비어 있습니다. `cody queue add`로 추가하세요.",
    ),
    "stopped_blocked": (
        "{n:,} queued, and none can start. `cody queue list` says what each waits for.",
        "{n:,}건이 대기 중이지만 시작할 수 없습니다. 이유는 `cody queue list`에 나옵니다.",
    ),
    "stopped_pace": (
        "{n:,} queued for spare credit, of which there is none today. `cody queue schedule` runs "
        "the queue every hour.",
        "{n:,}건이 남는 크레딧을 기다리지만 오늘은 여유가 없습니다. `cody queue schedule`로 "
        "매시간 실행할 수 있습니다.",
    ),
    "stopped_unreviewed": (
        "{n:,} queued, until you have landed or discarded some patches. Or raise --max-unreviewed.",
        "{n:,}건이 대기 중입니다. 패치를 반영하거나 폐기하면 이어집니다. --max-unreviewed를 "
        "높여도 됩니다.",
    ),
    "stopped_floor": (
        "{n:,} queued, and no budget of theirs fits above the floor. Add credit, or lower the "
        "floor.",
        "{n:,}건이 대기 중이지만 어느 예산도 하한 위에 들어가지 않습니다. 충전하거나 하한을 "
        "낮추세요.",
    ),
    "stopped_total": (
        "{n:,} queued, and no budget of theirs fits in what is left of --total. Run again with a "
        "larger one.",
        "{n:,}건이 대기 중이지만 어느 예산도 남은 --total에 들어가지 않습니다. 더 큰 값으로 다시 "
        "실행하세요.",
    ),
    "stopped_failures": (
        "{n:,} queued. Three runs in a row did not finish: mend the cause, then `cody queue run`.",
        "{n:,}건이 대기 중입니다. 실행 세 건이 연달아 끝나지 못했습니다. 원인을 고친 뒤 `cody "
        "queue run`을 실행하세요.",
    ),
    "stopped_route_closed": (
        "{n:,} queued, and the API route is closed. `cody status` says what opens it.",
        "{n:,}건이 대기 중이지만 API 경로가 닫혀 있습니다. 여는 방법은 `cody status`에 나옵니다.",
    ),
    "stopped_stopped": (
        "{n:,} queued. You stopped the runner; runs at work go on, and `cody queue run` resumes.",
        "{n:,}건이 대기 중입니다. 러너를 멈췄으며 진행 중인 실행은 계속됩니다. `cody queue "
        "run`으로 재개하세요.",
    ),
    "runner_busy": (
        "A runner is at work. `cody queue stop` ends it.",
        "러너가 실행 중입니다. `cody queue stop`으로 멈출 수 있습니다.",
    ),
    "runner_detached": (
        "The runner has begun. `cody queue digest` says what it has done.",
        "러너를 시작했습니다. 진행 상황은 `cody queue digest`로 확인하세요.",
    ),
    "runner_route_closed": (
        "The API route is closed, so no runner was started.",
        "API 경로가 닫혀 있어 러너를 시작하지 않았습니다.",
    ),
    "schedule_shown": (
        "That is an entry for {scheduler}. `cody queue schedule --install` adds it.",
        "{scheduler}용 항목입니다. `cody queue schedule --install`로 등록하세요.",
    ),
    "schedule_installed": (
        "{scheduler} now runs the queue every hour. `cody queue schedule --remove` ends that.",
        "이제 {scheduler}에서 매시간 대기열을 실행합니다. 해제는 `cody queue schedule "
        "--remove`입니다.",
    ),
    "schedule_removed": (
        "{scheduler} no longer runs the queue.",
        "{scheduler}에서 대기열 실행을 해제했습니다.",
    ),
    "digest_none": ("No task was started", "시작한 작업이 없습니다"),
    "digest": ("{n:task|tasks} for {cost}: {counts}", "작업 {n}건, 비용 {cost}: {counts}"),
    "outcome": ("{n} {status}", "{status} {n}건"),
    "waits_for": ("waits for {run}", "{run} 완료 대기"),
    "held_back": (
        "held back, since {run} is {status}: {fix}",
        "{run}의 상태({status}) 때문에 보류됨: {fix}",
    ),
    "never_spare": (
        "never starts, since this credit does not expire; add it with --when now",
        "만료되지 않는 크레딧이라 시작되지 않음. --when now로 추가하세요",
    ),
    "waits_for_pace": (
        "waits until spending is under the pace",
        "지출이 하루 권장액보다 적어질 때까지 대기",
    ),
    "waits_for_credit": ("its budget does not fit above the floor", "예산이 하한 위 여유보다 큼"),
    "no_scheduler": (
        "{program} is not installed. Install it, or keep `cody queue run --watch --detach` "
        "running.",
        "{program}이(가) 설치되어 있지 않습니다. 설치하거나 `cody queue run --watch --detach`를 "
        "켜 두세요.",
    ),
    "scheduler_refused": (
        "{program} refused ({cause}). `cody queue schedule` prints the entry, to add by hand.",
        "{program}이(가) 거부했습니다({cause}). `cody queue schedule`이 출력하는 항목을 직접 "
        "추가하세요.",
    ),
    "too_many": (
        "The list has {n:,} tasks, and the limit is {most:,}. Split it. Nothing was added.",
        "목록의 작업이 {n:,}개로 한도 {most:,}개를 넘습니다. 나누어 추가하세요. 아무것도 "
        "추가하지 않았습니다.",
    ),
    "bad_issues": (
        "This is not a list of issues ({place}: {fault}). Save the output of `gh issue list "
        "--json number,title,body,url`.",
        "이슈 목록이 아닙니다({place}: {fault}). `gh issue list --json number,title,body,url`의 "
        "출력을 저장해 주세요.",
    ),
    "unknown_term": (
        "The `cody:` line of {task!r} has {word}=. It takes name=, tier= and after=.",
        "{task!r}의 `cody:` 줄에 {word}=이(가) 있습니다. name=, tier=, after=만 쓸 수 있습니다.",
    ),
    "not_queued": (
        "Run {run} is not queued. `cody queue list` shows those that are.",
        "실행 {run}은(는) 대기열에 없습니다. `cody queue list`로 확인하세요.",
    ),
    "too_long": (
        "The task {task!r} is above the limit of 2 MB. Shorten it.",
        "작업 {task!r}이(가) 한도인 2 MB를 넘습니다. 줄여 주세요.",
    ),
    "bad_parent": (
        "A task cannot wait for {run}, which is discarded, an ask, or of another project. Name "
        "another from `cody runs`.",
        "{run}은(는) 폐기되었거나 질의이거나 다른 프로젝트의 실행이어서 기다릴 수 없습니다. "
        "`cody runs`에서 다른 실행을 고르세요.",
    ),
    "name_twice": (
        "Two tasks have name={name}. Rename one.",
        "name={name}인 작업이 둘입니다. 하나의 이름을 바꾸세요.",
    ),
    "unknown_name": (
        "A task has after={name}, and no open task of the list has that name. Correct or remove "
        "it.",
        "after={name}이(가) 있지만 목록의 미완료 작업 중에 그런 이름이 없습니다. 고치거나 "
        "지우세요.",
    ),
    "cycle": (
        "These tasks wait for each other in a cycle: {names}. Remove one `after`.",
        "다음 작업들이 서로를 기다리며 순환합니다: {names}. `after` 하나를 지우세요.",
    ),
    "no_plan": (
        "The planner gave no checklist. Read its answer with `cody show {run}`.",
        "플래너가 체크리스트를 내놓지 않았습니다. `cody show {run}` 명령으로 답을 확인하세요.",
    ),
    "planned": (
        "Planning cost {cost}. You can edit the plan in {file}",
        "계획 비용은 {cost}입니다. 계획은 다음 파일에서 고칠 수 있습니다: {file}",
    ),
    "list_total": (
        "{n:task|tasks}, with budgets of {budget} in all.",
        "작업 {n}건, 예산 합계 {budget}.",
    ),
    "start_them": ("Start them with `cody queue run`.", "`cody queue run`으로 시작하세요."),
    "moved": (
        "Moved. `cody queue list` shows the order.",
        "옮겼습니다. 순서는 `cody queue list`로 볼 수 있습니다.",
    ),
    "stopping": (
        "The runner starts nothing more. Runs at work go on.",
        "더는 작업을 시작하지 않습니다. 진행 중인 실행은 계속됩니다.",
    ),
    "no_runner": ("No runner is at work.", "실행 중인 러너가 없습니다."),
    "no_batch": (
        "The queue has not run yet. Start it with `cody queue run`.",
        "대기열을 아직 실행한 적이 없습니다. `cody queue run`으로 시작하세요.",
    ),
    "no_chores": (
        "The tests and the gauntlet found nothing to do.",
        "테스트와 건틀릿에서 할 일을 찾지 못했습니다.",
    ),
    "add_chores": (
        "Queue these {n:,} for spare credit with `cody queue suggest --add`.",
        "`cody queue suggest --add`로 이 {n:,}건을 남는 크레딧용 대기열에 넣을 수 있습니다.",
    ),
    "added": ("Queued {n:task|tasks}: {ids}", "작업 {n}건을 대기열에 넣었습니다: {ids}"),
    "nothing_new": ("There is no new open task.", "새로 추가할 미완료 작업이 없습니다."),
    "mend_plan": (
        "{error} The plan is in {file}: edit it, then use `cody queue add --file`.",
        "{error} 계획은 {file}에 있습니다. 고친 뒤 `cody queue add --file`로 추가하세요.",
    ),
    "bad_limits": (
        "--jobs takes 1 to {most}, and --max-unreviewed 0 or more.",
        "--jobs는 1~{most}, --max-unreviewed는 0 이상이어야 합니다.",
    ),
    "install_or_remove": (
        "Pass --install or --remove, not both.",
        "--install과 --remove 중 하나만 주세요.",
    ),
    "bad_terms": (
        "A queued task takes `when` now or spare, a priority within {most:,} of 0, and no "
        "emergency.",
        "대기열 작업의 `when`은 now나 spare, 우선순위는 ±{most:,} 이내여야 하며 비상 사용은 할 "
        "수 없습니다.",
    ),
    "needs_daily_total": (
        "A schedule needs a limit. Add --total USD, the most that it may spend in a day.",
        "예약 실행에는 한도가 필요합니다. 하루에 쓸 최대 금액을 --total USD로 지정하세요.",
    ),
    "ask_daily_total": (
        "The most that it may spend in a day, in dollars",
        "하루에 쓸 최대 금액(달러)",
    ),
    "which_tracker": (
        "Issue {issue} was added before under another title, as run {run}, and this list does not "
        "say which repository it is from. Make the list with `gh issue list --json "
        "number,title,body,url`.",
        "이슈 {issue}은(는) 다른 제목으로 이미 추가했고(실행 {run}), 이 목록에는 어느 저장소의 "
        "것인지가 없습니다. `gh issue list --json number,title,body,url`로 목록을 만드세요.",
    ),
    "branch_gone": (
        "its branch {branch} is gone; make it again, or `cody discard {run}`",
        "{branch} 브랜치가 없습니다. 다시 만들거나 `cody discard {run}` 명령을 실행하세요",
    ),
    "stopped_codex_runs": (
        "{n:,} queued; the limit of tasks that use Codex is reached. Raise --codex-runs.",
        "{n:,}건이 대기 중입니다. Codex 작업 수 한도에 도달했습니다. --codex-runs를 높이세요.",
    ),
    "already_added": (
        '{n:,} had been added before. To do one again, give its text: cody queue add "…"',
        "{n:,}건은 이미 추가한 적이 있습니다. 다시 하려면 그 내용을 직접 주세요: cody queue add "
        '"…"',
    ),
}
