"""Disciplines, the loading of a policy, what waits for trust, and the hosts' settings."""

MESSAGES = {
    "cannot_judge": ("Cannot be judged: {cause}.", "판정할 수 없습니다: {cause}."),
    "text_unreadable": (
        "its text before or after the change cannot be read",
        "바뀌기 전이나 후의 내용을 읽을 수 없습니다",
    ),
    "shell_write_unseen": (
        "what a shell command writes is not seen. Use an edit tool",
        "셸 명령이 쓰는 내용은 보이지 않습니다. 편집 도구를 쓰세요",
    ),
    "ruled_out": ("`{command}` is ruled out.", "`{command}`: 쓸 수 없는 명령입니다."),
    "adds": ("Adds `{text}`.", "추가되는 내용: `{text}`."),
    "removes": ("Removes `{text}`.", "없어지는 내용: `{text}`."),
    "create_only": ("Once created, it may not change.", "한번 만든 뒤에는 바꿀 수 없습니다."),
    "bad_name": (
        "The path does not match `{pattern}`.",
        "경로가 `{pattern}` 패턴에 맞지 않습니다.",
    ),
    "alone": (
        "Changed without {companions}.",
        "함께 바뀌어야 할 파일이 그대로입니다: {companions}.",
    ),
    "no_successes": (
        "this host does not report which commands succeeded",
        "이 호스트는 어떤 명령이 성공했는지 알려 주지 않습니다",
    ),
    "prerequisite": (
        "A command that matches `{first}` must succeed first, in a call of its own.",
        "`{first}` 패턴에 맞는 명령이 별도의 호출에서 먼저 성공해야 합니다.",
    ),
    "no_agent": (
        "this host does not say which agent edits",
        "이 호스트는 어느 에이전트가 편집하는지 알려 주지 않습니다",
    ),
    "owner": ("Only {agents} may edit it.", "{agents}만 편집할 수 있습니다."),
    "no_rule_folder": ("There is no rule folder {folder}.", "규칙 폴더가 없습니다: {folder}."),
    "missing_file": (
        "{file} is missing. Restore it, or run `cody init` for a new one.",
        "{file} 파일이 없습니다. 복원하거나 `cody init`으로 새로 만드세요.",
    ),
    "log_waits": (
        "The project's log, {log}, waits for `cody trust`.",
        "프로젝트의 로그({log})는 `cody trust` 후에 적용됩니다.",
    ),
    "allow_waits": (
        "The project's `allow` rules wait for `cody trust`.",
        "프로젝트의 `allow` 규칙은 `cody trust` 후에 적용됩니다.",
    ),
    "the_check": ("the check {rule}", "{rule} 검사"),
    "lasts": ("lasts {minutes:g} minutes", "{minutes:g}분 동안 유지"),
    "with_network": ("{command} (with the network)", "{command} (네트워크 사용)"),
    "port": ("the port {port} of this machine", "이 컴퓨터의 {port}번 포트"),
    "host": ("the host {domain}", "호스트 {domain}"),
    "edit_unclear": (
        "What this edit leaves cannot be told. Write the whole file.",
        "이 편집의 결과를 알 수 없습니다. 파일 전체를 쓰세요.",
    ),
    "bad_hooks": (
        "{file}: `hooks` is not a table of hook lists. Mend it first.",
        "{file}: `hooks`가 훅 목록의 표가 아닙니다. 먼저 고치세요.",
    ),
    "bad_json": (
        "{file} is not valid JSON: {error}. Mend it, then try again.",
        "{file} 파일이 올바른 JSON이 아닙니다: {error}. 고친 뒤 다시 실행하세요.",
    ),
    "not_an_object": (
        "{file} should hold a JSON object. Mend it, then try again.",
        "{file} 파일에는 JSON 객체가 있어야 합니다. 고친 뒤 다시 실행하세요.",
    ),
    "either": ("{first} or {last}", "{first} 또는 {last}"),
    "gauntlet": (
        "runs the project's code and tools when it is called",
        "호출하면 프로젝트의 코드와 도구를 실행합니다",
    ),
    "gauntlet_at_stop": (
        "runs the project's code and tools at the end of each turn",
        "턴이 끝날 때마다 프로젝트의 코드와 도구를 실행합니다",
    ),
    "bad_input": (
        "The hook's input is not a JSON object in UTF-8, of at most {most}.",
        "훅 입력은 {most} 이하의 UTF-8 JSON 객체여야 합니다.",
    ),
    "kind_runs": ("runs", "실행"),
    "kind_gauntlet": ("gauntlet", "건틀릿"),
    "kind_setup": ("setup", "준비"),
    "kind_opens": ("opens", "개방"),
    "kind_reads": ("reads", "읽기"),
    "kind_allows": ("allows", "허용"),
    "kind_shares": ("shares", "공유"),
    "kind_skips": ("skips", "생략"),
    "kind_role": ("role", "역할"),
    "kind_logs_to": ("logs to", "로그"),
    "kind_witness": ("witness", "입회"),
    "kind_starts": ("starts", "시작"),
    "encrypted": ("{glob}, which git stores encrypted", "{glob} (git이 암호화해 저장하는 파일)"),
    "kind_proof": (
        "proof",
        "증명",
    ),
}
