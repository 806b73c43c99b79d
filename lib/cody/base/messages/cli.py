"""What the commands print."""

MESSAGES = {
    "what_task": ("task", "작업"),
    "what_answer": ("answer", "답변"),
    "what_feedback": ("feedback", "피드백"),
    "what_message": ("message", "메시지"),
    "what_prompt": ("prompt", "프롬프트"),
    "column_id": ("id", "ID"),
    "column_started": ("started", "시작"),
    "column_status": ("status", "상태"),
    "column_tier": ("tier", "티어"),
    "column_cost": ("cost", "비용"),
    "column_project": ("project", "프로젝트"),
    "column_task": ("task", "작업"),
    "route_closed": ("The API route is closed: {why}.", "API 경로가 닫혀 있습니다: {why}."),
    "route_open": ("The API route is open.", "API 경로가 열려 있습니다."),
    "floor": ("floor {floor}", "하한 {floor}"),
    "estimated": ("estimated", "추정"),
    "starting": ("Starting", "시작하는 중"),
    "step": ("step {n}", "{n}단계"),
    "text_twice": (
        "Give the {what} as an argument or in a file, not both.",
        "{what}은(는) 인수나 파일 중 하나로만 주세요.",
    ),
    "no_text": (
        "The {what} is empty. Give it as an argument, in a file or through a pipe.",
        "{what}이(가) 비어 있습니다. 인수나 파일, 파이프로 주세요.",
    ),
    "no_terminal": (
        "There is no terminal to ask in. Pass {flag} to go ahead.",
        "물어볼 터미널이 없습니다. 계속하려면 {flag}을(를) 붙이세요.",
    ),
    "recover_usage": (
        "Pass --scan alone, or a run's id with --actual USD or --conservative.",
        "--scan만 주거나, 실행 ID와 함께 --actual USD 또는 --conservative를 주세요.",
    ),
    "recovered": (
        "Run {run} now costs {cost}; it was {before}.",
        "실행 {run}의 비용을 {before}에서 {cost}(으)로 고쳤습니다.",
    ),
    "estimated_share": ("{part} of {cost} is an estimate", "{cost} 중 {part}는 추정"),
    "no_estimates": ("No run's cost is an estimate.", "비용이 추정치인 실행이 없습니다."),
    "correct_one": (
        "Correct one with `cody recover ID --actual USD`.",
        "`cody recover ID --actual USD`로 고칠 수 있습니다.",
    ),
    "hours_left": ("({hours:.0f} h left)", "({hours:.0f}시간 남음)"),
    "no_questions": ("No run is waiting for an answer.", "답변을 기다리는 실행이 없습니다."),
    "runs_total": ("{n:run|runs}, {cost} in all", "실행 {n}건, 합계 {cost}"),
    "runs_hidden": (
        "; the newest {n} are listed (--limit 0 lists all)",
        ". 최근 {n}건만 표시했습니다(--limit 0은 전체)",
    ),
    "no_match": ("No run matches.", "조건에 맞는 실행이 없습니다."),
    "wrote_dashboard": (
        "Wrote {page}, and {status} beside it.",
        "{page} 파일과 그 옆의 {status} 파일을 썼습니다.",
    ),
    "size": ("{size} (conversations {part})", "{size} (대화 {part})"),
    "cleaned": ("Deleted {n:run|runs}, {size}.", "실행 {n}건({size})을 삭제했습니다."),
    "cleanable": (
        "{n:run|runs}, {size}. Pass --yes to delete them; they cannot be applied or undone after "
        "that.",
        "실행 {n}건, {size}. 삭제하려면 --yes를 붙이세요. 삭제한 뒤에는 적용하거나 되돌릴 수 "
        "없습니다.",
    ),
    "nothing_old": ("No run is that old.", "그만큼 오래된 실행이 없습니다."),
    "ask_has_questions": (
        'It has questions. Reply with `cody answer {run} "your answer"`.',
        '질문이 있습니다. `cody answer {run} "답변"`으로 답하세요.',
    ),
    "system_error": (
        "{place}{cause}. Check the path, its rights and the free space.",
        "{place}{cause}. 경로와 권한, 남은 공간을 확인하세요.",
    ),
    "bug": (
        "This is a bug in cody ({error}). Please report it with {log}.",
        "cody의 버그입니다({error}). 다음 로그와 함께 알려 주세요: {log}",
    ),
    "column_priority": ("priority", "우선순위"),
    "column_when": ("when", "시점"),
    "column_budget": ("budget", "예산"),
    "column_name": ("name", "이름"),
    "column_after": ("after", "선행"),
    "invalid_value": ("Invalid value for {name}: {why}", "{name} 값이 잘못되었습니다: {why}"),
    "wrong_call": ("{fault} See `{verb} --help`.", "{fault} `{verb} --help`를 보세요."),
    "not_seconds": ("{typed} is not a number of seconds", "{typed} 값은 초 단위의 수가 아닙니다"),
    "the_input": ("The input", "입력"),
    "zero_budget": ("a budget must be above 0", "예산은 0보다 커야 합니다"),
    "zero_time": ("a time limit must be above 0", "제한 시간은 0보다 커야 합니다"),
    "demo_label": (
        "Demo: the model is scripted and the ledger is a throwaway, so nothing is spent.\nClaude"
        " Code, the meter, the tests and the patch are real.",
        "데모: 모델은 대본대로 답하고 원장은 임시이므로 비용이 들지 않습니다.\nClaude Code, 미터,"
        " 테스트, 패치는 실제입니다.",
    ),
    "demo_failed": (
        "\nThe demo did not get through. `cody doctor` says what is missing.",
        "\n데모를 끝내지 못했습니다. 무엇이 빠졌는지는 `cody doctor`가 알려 줍니다.",
    ),
    "demo_done": (
        "\nThat was all of it. To use your own credit, run `cody setup`.",
        "\n여기까지입니다. 내 크레딧을 쓰려면 `cody setup`을 실행하세요.",
    ),
    "read_a_topic": (
        "\nRead one with `cody docs TOPIC`.",
        "\n`cody docs 주제`로 읽습니다. 한국어 안내는 `cody docs getting-started.ko`입니다.",
    ),
    "no_topic": (
        "{topic!r} is not one of the topics. Try {near}.",
        "{topic!r} 주제가 없습니다. 다음 중에서 고르세요: {near}",
    ),
    "column_verdict": (
        "verdict",
        "판정",
    ),
    "what_lesson": (
        "lesson",
        "교훈",
    ),
    "whole_patch": (
        "You have read no earlier form of this patch, so this is all of it.",
        "이 패치의 이전 형태를 읽은 적이 없어 전체를 보여 줍니다.",
    ),
}
