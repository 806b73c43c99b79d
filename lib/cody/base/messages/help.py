"""The texts of `--help`. The English stands with each command, and is the key here."""

KOREAN = {
    "Usage": "사용법",
    "Options": "옵션",
    "Commands": "명령",
    "required": "필수",
    "Show this message and exit.": "이 도움말을 보여 줍니다.",
    "Show the version and exit.": "버전을 보여 줍니다.",
    "Hand a coding task to a worker paid from prepaid API credit, and get a checked patch back.": (
        "선불 API 크레딧으로 일하는 워커에게 코딩 작업을 맡기고, 검사를 마친 패치를 돌려받습니다."
    ),
    'Start with `cody demo`, which spends nothing, then `cody setup` and `cody run "a task"`.': (
        '비용이 들지 않는 `cody demo`부터 해 보세요. 그다음은 `cody setup`과 `cody run "할'
        ' 일"`입니다.'
    ),
    "Answer a run's questions, and let it go on with what is left of its budget.": (
        "실행의 질문에 답하고, 남은 예산으로 이어 가게 합니다."
    ),
    "Read the answer from a file, or `-` for stdin.": (
        "답변을 파일에서 읽습니다. `-`는 표준 입력입니다."
    ),
    "Spend down to the emergency floor.": "비상 하한까지 씁니다.",
    "Return once the run has begun.": "실행이 시작되면 바로 돌아옵니다.",
    "Detach, but wait this long for the result. Exits 4 if the run goes on.": (
        "따로 실행하되 이 시간만큼 결과를 기다립니다. 끝나지 않았으면 종료 코드는 4입니다."
    ),
    "A label for reports.": "보고서에 쓸 이름표입니다.",
    "Print JSON.": "JSON으로 출력합니다.",
    "Check a patch, and write it into your files.": "패치를 검사하고 내 파일에 적용합니다.",
    "You have read the patch. L4 and L5 need this.": (
        "패치를 읽었다는 표시입니다. L4와 L5에 필요합니다."
    ),
    "Pass findings of state and content. The reason is recorded.": (
        "상태와 내용에 대한 지적을 넘어갑니다. 사유는 기록됩니다."
    ),
    "Commit your edits to its files, then the patch.": (
        "해당 파일의 내 수정을 먼저 커밋한 뒤 패치를 커밋합니다."
    ),
    "Just this file or folder; repeat for several.": (
        "이 파일이나 폴더만 적용합니다. 여러 번 쓸 수 있습니다."
    ),
    "Write a new branch instead of your files.": "내 파일 대신 새 브랜치에 씁니다.",
    "Pass tests that fail without it too.": "패치 없이도 실패하는 테스트는 넘어갑니다.",
    "Ask for text, with no tools. Uses your subscription when the API route is closed.": (
        "도구 없이 글로 답을 받습니다. API 경로가 닫혀 있으면 구독을 씁니다."
    ),
    "Read the prompt from a file, or `-` for stdin.": (
        "프롬프트를 파일에서 읽습니다. `-`는 표준 입력입니다."
    ),
    "The whole system prompt.": "시스템 프롬프트 전체입니다.",
    "The same, from a file.": "같은 내용을 파일에서 읽습니다.",
    "L1's by default.": "기본값은 L1의 설정입니다.",
    "By default it grows with effort.": "기본값은 노력도에 따라 늘어납니다.",
    "Add excerpts of your rule files.": "내 규칙 파일의 발췌를 덧붙입니다.",
    "Add this project's rule files too.": "이 프로젝트의 규칙 파일도 덧붙입니다.",
    "Let it ask back. Exits 8 if it does.": "되물을 수 있게 합니다. 되물으면 종료 코드는 8입니다.",
    "How often to try again if `claude` does not start.": (
        "`claude`가 시작되지 않을 때 다시 시도할 횟수입니다."
    ),
    "Stop a run and all its processes. The patch so far is kept.": (
        "실행과 그 프로세스를 모두 멈춥니다. 그때까지의 패치는 남습니다."
    ),
    "Say what stands between a patch and `apply`, and change nothing.": (
        "아무것도 바꾸지 않고, 패치의 적용을 막는 것이 있는지 알려 줍니다."
    ),
    "Judge it as if you had read the patch.": "패치를 읽은 것으로 치고 판정합니다.",
    "Delete the copies and conversations of old runs. The ledger is not touched.": (
        "오래된 실행의 사본과 대화를 지웁니다. 원장은 그대로 둡니다."
    ),
    "Take the runs that ended at least this long ago.": (
        "끝난 지 이 일수 이상 지난 실행이 대상입니다."
    ),
    "Delete them. Without it they are only listed.": "실제로 지웁니다. 없으면 목록만 보여 줍니다.",
    "Print the script that completes commands and run ids, for your shell's profile.": (
        "명령과 실행 ID를 자동 완성하는 셸 스크립트를 출력합니다."
    ),
    "Read and change your settings.": "설정을 읽고 바꿉니다.",
    "Show the value in force of a key such as credit.floor_usd, or of all.": (
        "credit.floor_usd 같은 키 하나 또는 전체의 현재 값을 보여 줍니다."
    ),
    "Show where the config file is.": "설정 파일의 위치를 보여 줍니다.",
    "Change one key. Comments and other keys stay as they are.": (
        "키 하나를 바꿉니다. 주석과 다른 키는 그대로 둡니다."
    ),
    "Write one HTML page of spending and runs, and open it.": (
        "지출과 실행을 담은 HTML 페이지를 만들어 엽니다."
    ),
    "The page to write, if not `dashboard.path`.": "`dashboard.path` 대신 쓸 파일입니다.",
    "If not the config's.": "설정과 다르게 할 때 씁니다.",
    "Only write the files.": "파일만 만들고 열지 않습니다.",
    "Watch one task go from run to apply, with a scripted model. Needs no key, spends nothing.": (
        "대본대로 답하는 모델로 실행부터 적용까지 보여 줍니다. 키도 비용도 필요 없습니다."
    ),
    "Show a run's patch, for reading: secrets are masked.": (
        "실행의 패치를 비밀 값을 가려서 보여 줍니다."
    ),
    "Delete a run's copy, patch and conversation. Its cost stays on record.": (
        "실행의 사본, 패치, 대화를 지웁니다. 비용 기록은 남습니다."
    ),
    "Read the manual. It needs no network and no config. Part of a topic's name is enough.": (
        "설명서를 읽습니다. 네트워크나 설정은 필요 없습니다. 주제 이름은 일부만 써도 됩니다."
    ),
    "Try each thing that a run needs, and give the fix. Exits 1 if a run would fail.": (
        "실행에 필요한 것을 하나씩 점검하고 해결 방법을 알려 줍니다. 실행이 실패할 상태면 종료"
        " 코드는 1입니다."
    ),
    "Also do one small run on the real API, after asking.": (
        "확인을 받은 뒤 실제 API로 작은 실행도 한 번 합니다."
    ),
    "Do not ask before --live.": "--live 전에 묻지 않습니다.",
    "Show every rule and guard that is in force here, and where it comes from.": (
        "여기서 유효한 모든 규칙과 가드를 출처와 함께 보여 줍니다."
    ),
    "Also list the rules that only workers are held to.": "워커에게만 적용되는 규칙도 보여 줍니다.",
    "Judge the work by tests, CRAP, mutants and duplicates.": (
        "테스트, CRAP, 뮤턴트, 중복으로 작업을 판정합니다."
    ),
    "The gates are set in cody.toml; see `cody docs gauntlet`. Exits with 1 if one fails.": (
        "관문은 cody.toml에서 정합니다(`cody docs gauntlet`). 하나라도 실패하면 종료 코드는"
        " 1입니다."
    ),
    "Judge all source, not only the changes.": "바뀐 부분만이 아니라 소스 전체를 판정합니다.",
    "Judge the changes since this commit or branch.": (
        "이 커밋이나 브랜치 이후의 변경을 판정합니다."
    ),
    "Use its junit.xml and coverage; run no tests.": (
        "테스트를 돌리지 않고 이 폴더의 junit.xml과 커버리지를 씁니다."
    ),
    "Show that each gate can fail.": "각 관문이 실제로 실패할 수 있는지 보여 줍니다.",
    "Judge this function too, changed or not.": "바뀌지 않았더라도 이 함수도 판정합니다.",
    "Hold a change set to the guards, read their verdicts, or be their witness.": (
        "변경을 가드로 검사하거나, 판정을 읽거나, 직접 승인합니다."
    ),
    "Judge staged changes or a range of commits.": "스테이징된 변경이나 커밋 범위를 판정합니다.",
    "Judge the staged changes. This is the default.": "스테이징된 변경을 판정합니다. 기본값입니다.",
    "Judge what B has done since A.": "A 이후에 B가 한 변경을 판정합니다.",
    "With `block`, exit 2 on protected paths and blocking disciplines.": (
        "`block`이면 보호 경로나 차단 규율에 걸릴 때 종료 코드는 2입니다."
    ),
    "Show this project's latest verdicts, oldest first.": (
        "이 프로젝트의 최근 판정을 오래된 것부터 보여 줍니다."
    ),
    "How many; 50 by default.": "개수입니다. 기본값은 50입니다.",
    "Show only these.": "이 판정만 보여 줍니다.",
    "Also other projects that share the log.": "로그를 함께 쓰는 다른 프로젝트도 보여 줍니다.",
    "For some minutes, let through what would be blocked in this project, and log it.": (
        "몇 분 동안 이 프로젝트에서 차단될 호출을 통과시키고 기록합니다."
    ),
    "Stop being the witness.": "승인을 끝냅니다.",
    "Set this project up for rules and guards. A file that is there is kept.": (
        "이 프로젝트에 규칙과 가드를 설정합니다. 이미 있는 파일은 그대로 둡니다."
    ),
    "Wire the guard into this host. cody's plugin already does that for Claude Code.": (
        "이 호스트에 가드를 연결합니다. Claude Code에는 플러그인이 이미 연결해 둡니다."
    ),
    "Register this cody with Claude Code: the plugin, and the status line.": (
        "이 cody의 플러그인과 상태 줄을 Claude Code에 등록합니다."
    ),
    "Take the plugin and the status line out again.": "플러그인과 상태 줄을 다시 뺍니다.",
    "Manage the API key that pays for workers.": "워커의 비용을 내는 API 키를 관리합니다.",
    "Store the key, from a prompt or from standard input.": (
        "키를 입력받거나 표준 입력에서 읽어 저장합니다."
    ),
    "Merge patches onto your files, test them together, and write those that pass.": (
        "패치들을 내 파일에 병합해 함께 테스트하고, 통과한 것을 반영합니다."
    ),
    "All of this project's that pass their check.": (
        "이 프로젝트에서 검사를 통과한 패치 전부입니다."
    ),
    "Merge and test, and write nothing.": "병합과 테스트만 하고 아무것도 쓰지 않습니다.",
    "Commit your edits to their files, then the patches.": (
        "해당 파일의 내 수정을 먼저 커밋한 뒤 패치들을 커밋합니다."
    ),
    "You have read the patches. L4 and L5 need this.": (
        "패치들을 읽었다는 표시입니다. L4와 L5에 필요합니다."
    ),
    "Pass tests that fail without them too.": "패치들 없이도 실패하는 테스트는 넘어갑니다.",
    "Correct, export, verify and share cody's record of the credit.": (
        "cody의 크레딧 기록을 보정하고, 내보내고, 검증하고, 공유합니다."
    ),
    "Cap what a member may spend in each cycle. `none` lifts the cap.": (
        "멤버가 주기마다 쓸 수 있는 한도를 정합니다. `none`은 한도를 없앱니다."
    ),
    "Say what the balance is now, as the Console's Billing page shows it.": (
        "콘솔의 결제 페이지에 보이는 현재 잔액을 알려 줍니다."
    ),
    "The figure is a guess, not the Console's.": "콘솔의 값이 아니라 짐작한 값입니다.",
    "Share the ledger with other machines, on PostgreSQL.": (
        "PostgreSQL로 다른 컴퓨터와 원장을 공유합니다."
    ),
    "Give - to read the URL from a pipe, or nothing to be asked for it.": (
        "-를 주면 URL을 파이프에서 읽고, 아무것도 주지 않으면 물어봅니다."
    ),
    "Your name in the ledger. Your login name if none.": (
        "원장에 쓸 내 이름입니다. 없으면 로그인 이름을 씁니다."
    ),
    "Go back to a ledger of this machine's own, with the shared balance.": (
        "공유 잔액을 가지고 이 컴퓨터만의 원장으로 돌아갑니다."
    ),
    "If the server is away, use its last known balance.": (
        "서버에 연결할 수 없으면 마지막으로 확인한 잔액을 씁니다."
    ),
    "Print the ledger's rows, oldest first.": "원장의 행을 오래된 것부터 출력합니다.",
    "CSV, unless --out ends in .json.": "--out이 .json으로 끝나지 않으면 CSV입니다.",
    "Only rows of this type. Charges are the money that was spent.": (
        "이 종류의 행만 출력합니다. 실제로 쓴 돈은 charge입니다."
    ),
    "Write a file. A CSV file gets the BOM that Excel needs.": (
        "파일로 씁니다. CSV 파일에는 Excel에 필요한 BOM이 붙습니다."
    ),
    "Show what each member of the shared ledger has spent in this cycle.": (
        "공유 원장의 멤버별로 이번 주기의 지출을 보여 줍니다."
    ),
    "Anchor to the balance on the Console's Billing page.": (
        "콘솔 결제 페이지의 잔액으로 보정합니다."
    ),
    "Text copied from the page; - reads a pipe.": (
        "페이지에서 복사한 글입니다. -는 파이프에서 읽습니다."
    ),
    "The debugging port of a Chrome that has the page open.": (
        "그 페이지를 열어 둔 Chrome의 디버깅 포트입니다."
    ),
    "Record credit that was added to this cycle.": "이번 주기에 충전한 크레딧을 기록합니다.",
    "Recompute every sum from the rows. Exits 1 if any disagrees.": (
        "모든 합계를 행에서 다시 계산합니다. 어긋나면 종료 코드는 1입니다."
    ),
    "Show what a run did, step by step.": "실행이 한 일을 단계별로 보여 줍니다.",
    "Keep printing until the run ends.": "실행이 끝날 때까지 계속 출력합니다.",
    "Send a test notice to each of `notify.urls`. Exits 1 if one fails.": (
        "`notify.urls`마다 시험 알림을 보냅니다. 하나라도 실패하면 종료 코드는 1입니다."
    ),
    "Stop all API use from the next request, in running processes too.": (
        "실행 중인 프로세스까지, 다음 요청부터 API 사용을 모두 멈춥니다."
    ),
    "Allow API use again, also after a rejected key or an empty balance.": (
        "키 거부나 잔액 소진 뒤에도 API 사용을 다시 허용합니다."
    ),
    "Have a read-only worker split a large task into a checklist that you can edit and queue.": (
        "읽기 전용 워커가 큰 작업을 나눠, 고쳐서 대기열에 넣을 수 있는 체크리스트로 만듭니다."
    ),
    "Read the task from a file, or `-` for stdin.": (
        "작업을 파일에서 읽습니다. `-`는 표준 입력입니다."
    ),
    "Queue the tasks as they are.": "나눈 작업을 그대로 대기열에 넣습니다.",
    "Model, effort and budget in one. L2 by default.": (
        "모델, 노력도, 예산을 한 번에 정합니다. 기본값은 L2입니다."
    ),
    "The most that planning may spend.": "계획에 쓸 수 있는 최대 금액입니다.",
    "The test command of the tasks, with --add.": "--add와 함께 쓰는, 작업들의 테스트 명령입니다.",
    "Run `setup`, with the network, on a patch that you have read, and test it again.": (
        "내가 읽은 패치에 네트워크를 열고 `setup`을 실행한 뒤 다시 테스트합니다."
    ),
    "The start of the patch's hash, as the run's result shows it.": (
        "실행 결과에 나온 패치 해시의 앞부분입니다."
    ),
    "A setup command in place of the run's.": "실행의 것 대신 쓸 setup 명령입니다.",
    "List the open questions of all runs.": "모든 실행의 열린 질문을 보여 줍니다.",
    "Keep a backlog of tasks, and work through it within limits.": (
        "할 일을 대기열에 모아 두고 한도 안에서 처리합니다."
    ),
    "Queue a task, or the new items of a list. Nothing is spent until `cody queue run`.": (
        "작업 하나 또는 목록의 새 항목을 대기열에 넣습니다. `cody queue run` 전에는 비용이 들지"
        " 않습니다."
    ),
    "A task, a Markdown checklist or the JSON of `gh issue list`; `-` for stdin.": (
        "작업, Markdown 체크리스트 또는 `gh issue list`의 JSON입니다. `-`는 표준 입력입니다."
    ),
    "A folder of the repository to work on.": "작업할 저장소 안의 폴더입니다.",
    "Its name for rule files and reports.": "규칙 파일과 보고서에 쓸 프로젝트 이름입니다.",
    "The test command, run from the copy's root.": "사본의 루트에서 실행할 테스트 명령입니다.",
    "Pass tests that failed before too, if the patch breaks and loses none.": (
        "패치가 깨뜨리거나 없앤 테스트가 없으면, 전에도 실패하던 테스트는 넘어갑니다."
    ),
    "Builds the copy's own dependencies first.": "먼저 사본의 의존성을 따로 설치하는 명령입니다.",
    "A role, and its own worker; repeat for several.": (
        "역할과 그 워커입니다. 여러 번 쓸 수 있습니다."
    ),
    "Start from this run's patch; repeat for several.": (
        "이 실행의 패치 위에서 시작합니다. 여러 번 쓸 수 있습니다."
    ),
    "The most that the run may spend.": "실행이 쓸 수 있는 최대 금액입니다.",
    "A model in place of the tier's.": "티어의 것 대신 쓸 모델입니다.",
    "In place of the tier's.": "티어의 값 대신 씁니다.",
    "The worker's time limit.": "워커의 제한 시간입니다.",
    "If the checks fail, start afresh on the next rung of `worker.ladder`.": (
        "검사에 실패하면 `worker.ladder`의 다음 단계로 처음부터 다시 합니다."
    ),
    "No edits and no tests: only an answer.": "수정도 테스트도 없이 답만 받습니다.",
    "What the task refers to, such as a plan.": "계획처럼 작업이 가리키는 내용입니다.",
    "Wait for this run, and build on its patch.": "이 실행을 기다렸다가 그 패치 위에서 작업합니다.",
    "`spare` uses only credit that would expire.": "`spare`는 소멸할 크레딧만 씁니다.",
    "Higher starts first. 0 by default.": "클수록 먼저 시작합니다. 기본값은 0입니다.",
    "Say what the latest batch did: patches by outcome, cost, questions, and how to land.": (
        "최근 묶음의 결과별 패치, 비용, 질문, 반영 방법을 알려 줍니다."
    ),
    "List the queued tasks in the order in which they would start, and what each waits for.": (
        "대기 중인 작업을 시작할 순서대로, 기다리는 이유와 함께 보여 줍니다."
    ),
    "Change a queued task's place. It takes its new neighbour's priority.": (
        "대기 중인 작업의 순서를 바꿉니다. 우선순위는 새 이웃을 따릅니다."
    ),
    "Put it before this task. Without it, it goes last.": (
        "이 작업 앞에 둡니다. 없으면 맨 뒤로 갑니다."
    ),
    "Start queued tasks until a limit is reached. It never applies a patch.": (
        "한도에 닿을 때까지 대기 중인 작업을 시작합니다. 패치를 적용하지는 않습니다."
    ),
    "How many run at once (2).": "동시에 실행할 개수입니다(2).",
    "The most that all its runs may spend.": "모든 실행을 합쳐 쓸 수 있는 최대 금액입니다.",
    "Stop when this many patches wait for you (20); 0 for no limit.": (
        "검토를 기다리는 패치가 이만큼 쌓이면 멈춥니다(20). 0은 무제한입니다."
    ),
    "Keep going as tasks and room appear.": "작업과 여유가 생기는 대로 계속합니다.",
    "Return once the runner has begun.": "러너가 시작되면 바로 돌아옵니다.",
    "Print an hourly `cody queue run` for cron, launchd or the Task Scheduler.": (
        "매시간 `cody queue run`을 실행하는 cron, launchd, 작업 스케줄러용 항목을 출력합니다."
    ),
    "Add the entry to your scheduler.": "항목을 스케줄러에 등록합니다.",
    "Take it out again.": "등록한 항목을 뺍니다.",
    "Have the runner start nothing more. Runs at work go on; `cody cancel` ends one.": (
        "러너가 새 작업을 시작하지 않게 합니다. 진행 중인 실행은 계속되며 `cody cancel`로 끝낼 수"
        " 있습니다."
    ),
    "List chores from this project's failing tests and gauntlet. Costs nothing.": (
        "이 프로젝트의 실패하는 테스트와 건틀릿에서 할 일을 찾아 줍니다. 비용은 들지 않습니다."
    ),
    "Queue them, for spare credit.": "남는 크레딧으로 처리하도록 대기열에 넣습니다.",
    "Merge a patch onto your files as they are now, and test it again. Free without --resolve.": (
        "패치를 지금의 내 파일에 병합하고 다시 테스트합니다. --resolve가 없으면 비용이 들지"
        " 않습니다."
    ),
    "A test command in place of the run's.": "실행의 것 대신 쓸 테스트 명령입니다.",
    "Have its worker mend a conflict or failing tests.": (
        "충돌이나 실패하는 테스트를 그 워커가 고치게 합니다."
    ),
    "The most that --resolve may spend; 2 by default.": (
        "--resolve가 쓸 수 있는 최대 금액입니다. 기본값은 2입니다."
    ),
    "Correct the cost of a run whose requests did not all finish.": (
        "끝나지 못한 요청이 있는 실행의 비용을 바로잡습니다."
    ),
    "List the runs whose cost is partly an estimate.": "비용의 일부가 추정치인 실행을 보여 줍니다.",
    "The run's whole cost, from the Console.": "콘솔에서 확인한 그 실행의 전체 비용입니다.",
    "Charge all that was held for it.": "그 실행에 예약했던 금액을 모두 청구합니다.",
    "Send feedback to a run that has finished or stopped.": (
        "끝났거나 멈춘 실행에 수정을 요청합니다."
    ),
    "Read the feedback from a file, or `-` for stdin.": (
        "요청 내용을 파일에서 읽습니다. `-`는 표준 입력입니다."
    ),
    "Add this much to the run's budget.": "실행의 예산에 이만큼 더합니다.",
    "Try command rules, in Codex's `.rules` format.": (
        "Codex의 `.rules` 형식으로 쓴 명령 규칙을 시험합니다."
    ),
    "Print what `codex execpolicy check` prints for one command, word by word.": (
        "명령 하나에 대해 `codex execpolicy check`와 똑같은 결과를 출력합니다."
    ),
    "Indent the JSON.": "JSON을 들여 씁니다.",
    "Match a path by its base name.": "경로를 파일 이름으로 맞춰 봅니다.",
    "Show each command of a shell line, and the rules that decide it. Nothing is run.": (
        "명령줄의 각 명령과 그것을 판정하는 규칙을 보여 줍니다. 아무것도 실행하지 않습니다."
    ),
    "Use these files in place of the rules in force here.": (
        "여기서 유효한 규칙 대신 이 파일을 씁니다."
    ),
    "Read the line as PowerShell.": "명령줄을 PowerShell로 읽습니다.",
    "Hand a task to a worker, on a copy of the repository.": (
        "저장소의 사본에서 일하는 워커에게 작업을 맡깁니다."
    ),
    "List runs and asks, newest first, and total their cost.": (
        "실행과 질의를 최근 것부터 보여 주고 비용을 합산합니다."
    ),
    "Only this project's.": "이 프로젝트의 것만 보여 줍니다.",
    "Only this caller's.": "이 호출자의 것만 보여 줍니다.",
    "Only with this status; may be repeated: queued, running, waiting, ready, review_required,"
    " no_changes, failed, stopped, orphan, expired, applied, undone, discarded, merged, closed.": (
        "이 상태인 것만 보여 줍니다. 여러 번 쓸 수 있습니다: queued, running, waiting, ready,"
        " review_required, no_changes, failed, stopped, orphan, expired, applied, undone,"
        " discarded, merged, closed."
    ),
    "Started since 2027-01-15, today, 36h, 7d...": (
        "이때부터 시작한 것입니다. 예: 2027-01-15, today, 36h, 7d"
    ),
    "Started until then. A day is included whole.": (
        "이때까지 시작한 것입니다. 날짜는 그날 전체를 포함합니다."
    ),
    "List the newest N (20); 0 lists all. The total always counts all.": (
        "최근 N개를 보여 줍니다(20). 0은 전부입니다. 합계는 항상 전체 기준입니다."
    ),
    "Tell cody about your credit and key. On a terminal it asks for what no flag gives.": (
        "cody에 크레딧과 키를 알려 줍니다. 터미널에서는 옵션으로 주지 않은 것을 물어봅니다."
    ),
    "Read the API key from standard input.": "API 키를 표준 입력에서 읽습니다.",
    "Credit that comes with a plan, or that you bought.": (
        "플랜에 딸린 크레딧인지, 직접 산 크레딧인지입니다."
    ),
    "A cycle's credit.": "한 주기의 크레딧입니다.",
    'A date (2027-01-15), "monthly 15" for the day that it renews, or `never`.': (
        '날짜(2027-01-15), 매달 갱신되는 날이면 "monthly 15", 만료가 없으면 `never`입니다.'
    ),
    "Kept unspent. Half by default.": "쓰지 않고 남겨 둘 금액입니다. 기본값은 절반입니다.",
    "What is left now, if some is used.": "일부를 이미 썼다면 지금 남은 금액입니다.",
    "Like Asia/Seoul. This machine's if none.": "예: Asia/Seoul. 없으면 이 컴퓨터의 시간대입니다.",
    "Show a run's result.": "실행의 결과를 보여 줍니다.",
    "Show the balance, the route, the pace, and the next thing to do.": (
        "잔액, 경로, 권장 속도, 다음에 할 일을 보여 줍니다."
    ),
    "Send a message to a running worker. It arrives at the worker's next step.": (
        "실행 중인 워커에게 메시지를 보냅니다. 워커의 다음 단계에서 전달됩니다."
    ),
    "Read the message from a file, or `-` for stdin.": (
        "메시지를 파일에서 읽습니다. `-`는 표준 입력입니다."
    ),
    "Wait this long (2) for the worker to take it up.": (
        "워커가 받을 때까지 이 시간만큼 기다립니다(2)."
    ),
    "Let this project's commands and `allow` rules count, until its policy changes.": (
        "정책이 바뀔 때까지 이 프로젝트의 명령과 `allow` 규칙을 신뢰합니다."
    ),
    "A folder of the project, if not this one.": "현재 폴더가 아닐 때, 그 프로젝트의 폴더입니다.",
    "Do not ask.": "묻지 않습니다.",
    "Take the trust back.": "신뢰를 거둡니다.",
    "Review, land and steer runs on a live page in your browser.": (
        "브라우저의 실시간 페이지에서 실행을 검토하고, 반영하고, 지시합니다."
    ),
    "If not a free one.": "빈 포트 대신 쓸 포트입니다.",
    "Only print the address.": "주소만 출력하고 열지 않습니다.",
    "Take an apply or a landing back, byte for byte. Later edits are never overwritten.": (
        "적용이나 반영을 바이트 그대로 되돌립니다. 그 뒤의 수정은 덮어쓰지 않습니다."
    ),
    "Wait for a run, and exit as `run` would have.": (
        "실행을 기다렸다가 `run`과 같은 코드로 종료합니다."
    ),
    "Exit 4 if it still runs after this.": "이 시간이 지나도 실행 중이면 종료 코드는 4입니다.",
    "Only those whose verdict is `proven`.": ("판정이 `입증됨`인 것만 반영합니다."),
    "You agree with the changed expectations.": ("바뀐 기대값에 동의합니다."),
    "Have an independent reviewer judge a finished patch.": (
        "완성된 패치를 독립 리뷰어에게 판정받습니다."
    ),
    "Have an independent reviewer judge the patch. Queued tasks get one by default.": (
        "패치를 독립 리뷰어에게 판정받습니다. 대기열의 작업은 기본으로 받습니다."
    ),
    "Count today's earlier tasks against --total too.": (
        "오늘 앞서 실행한 작업도 --total에 포함합니다."
    ),
    "The most that one day's tasks may spend.": ("하루의 작업이 쓸 수 있는 최대 금액입니다."),
    "Keep the reason, for this project's later workers.": (
        "그 이유를 이 프로젝트의 다음 워커를 위한 교훈으로 남깁니다."
    ),
    "Only this patch, and not its whole landing.": ("반영 전체가 아니라 이 패치만 되돌립니다."),
    "Only what has changed since you last read it.": (
        "마지막으로 읽은 뒤에 바뀐 부분만 보여 줍니다."
    ),
    "List what every worker and reviewer of this project is told.": (
        "이 프로젝트의 모든 워커와 리뷰어가 받는 교훈을 보여 줍니다."
    ),
    "Keep a lesson for this project.": ("이 프로젝트의 교훈을 남깁니다."),
    "Remove the lesson with that number.": ("그 번호의 교훈을 지웁니다."),
    "Ready for review, and no draft.": ("초안이 아니라 검토 준비가 된 상태로 엽니다."),
    "Push patches as one branch, and open or update its draft pull request.": (
        "패치를 브랜치 하나로 푸시하고 초안 풀 리퀘스트를 열거나 갱신합니다."
    ),
    "Send its pull request's open comments and failing checks.": (
        "풀 리퀘스트의 미해결 의견과 실패한 검사를 보냅니다."
    ),
    "The same, also from people without write access.": (
        "같되, 쓰기 권한이 없는 사람의 의견도 보냅니다."
    ),
    "Install the packages that the worker asks for, unasked.": (
        "워커가 요청한 패키지를 묻지 않고 설치합니다."
    ),
    "The program that does the work.": ("작업할 프로그램입니다."),
    "The program that reviews, if not the run's.": (
        "리뷰할 프로그램입니다. 기본은 실행의 워커입니다."
    ),
    "Start at most this many tasks that use Codex.": (
        "Codex를 쓰는 작업을 이 수까지만 시작합니다."
    ),
    "Every day": ("자주 쓰는 명령"),
    "More commands": ("그 밖의 명령"),
    "`cody COMMAND --help` explains each.": (
        "각 명령의 설명은 `cody 명령 --help`로 볼 수 있습니다."
    ),
    "Hand a task to a worker, and get a patch with a verdict.": (
        "작업을 워커에게 맡기고 판정이 붙은 패치를 받습니다."
    ),
    "Write down a backlog, and work through it within a total.": (
        "할 일을 쌓아 두고 정한 총액 안에서 처리합니다."
    ),
    "Decide on the patches, on a page in your browser.": (
        "브라우저 페이지에서 패치를 검토하고 결정합니다."
    ),
    "Test patches together, and write those that pass.": (
        "패치를 함께 테스트하고 통과한 것을 반영합니다."
    ),
    "Take a patch or a landing back.": ("패치나 반영을 되돌립니다."),
    "See the balance, and what waits for you.": ("잔액과 기다리는 일을 봅니다."),
    "Getting started": ("시작하기"),
    "Following runs": ("실행 살펴보기"),
    "One patch": ("패치 하나"),
    "Other work": ("다른 작업"),
    "Credit": ("크레딧"),
    "Rules and guards": ("규칙과 가드"),
    "Upkeep": ("관리"),
}
MESSAGES = {english: (english, korean) for english, korean in KOREAN.items()}
