"""What a worker is given beside its task: instructions, skills, history and MCP servers."""

MESSAGES = {
    "bad_mcp_file": (
        "{file} should be JSON with an object `mcpServers` ({reason}). Correct it.",
        "{file}은(는) `mcpServers` 객체가 있는 JSON이어야 합니다({reason}). 고쳐 주세요.",
    ),
    "bad_server": (
        "{file}, server {place}: {reason}. Correct it.",
        "{file}의 서버 {place}: {reason}. 고쳐 주세요.",
    ),
    "large_skill": (
        "Its files are larger than {limit}.",
        "파일이 {limit}보다 큽니다.",
    ),
    "missing_rules": (
        "The allowlist refused commands of the worker's. To allow them, put these lines in a file, "
        "and name it with `cody config set worker.allow_rules FILE`:\n{rules}",
        "허용 목록에 없는 워커의 명령을 거부했습니다. 허용하려면 아래 줄을 파일에 적고 "
        "`cody config set worker.allow_rules 파일`로 지정하세요:\n{rules}",
    ),
    "next_read_only": (
        'cody revise {run} "another question", or cody discard {run}',
        'cody revise {run} "다른 질문" 또는 cody discard {run}',
    ),
    "no_history": (
        "The worker got no git history. {reason} `copy.history = false` turns this off.",
        "워커에게 git 이력을 주지 않았습니다. {reason} `copy.history = false`로 끌 수 있습니다.",
    ),
    "no_room": (
        "The worker did not get {path}: instructions end at {limit:,} characters.",
        "지침은 {limit:,}자까지만 전달하므로 {path}은(는) 워커에게 주지 않았습니다.",
    ),
    "no_skill": (
        "The worker did not get the skill {name}. {reason}",
        "{name} 스킬을 워커에게 주지 않았습니다. {reason}",
    ),
    "no_such_server": (
        "worker.mcp names {name!r}, which {file} does not define. Correct or remove the name.",
        "worker.mcp의 {name!r} 서버가 {file}에 없습니다. 이름을 고치거나 지우세요.",
    ),
    "not_shared": (
        "The worker did not get {path}: it is secret, ignored by git, or outside the project and "
        "`sandbox.read`.",
        "{path}은(는) 비밀 파일이거나, git이 무시하거나, 프로젝트와 `sandbox.read` 밖에 있어서 "
        "워커에게 주지 않았습니다.",
    ),
    "server_failed": (
        "The MCP server {name} did not connect. Check it with `claude mcp list`.",
        "MCP 서버 {name}에 연결하지 못했습니다. `claude mcp list`로 확인하세요.",
    ),
    "servers_ran": (
        "{names}: outside the sandbox, with your rights",
        "{names}: 샌드박스 밖에서 사용자 권한으로 실행됨",
    ),
    "unreadable": (
        "The worker did not get a file of instructions. {reason}",
        "지침 파일 하나를 워커에게 주지 못했습니다. {reason}",
    ),
    "untrusted_servers": (
        "The worker got no MCP server ({names}): a definition is new or has changed. Allow them "
        "with `cody trust`.",
        "정의가 새로 생겼거나 바뀌어 워커에게 MCP 서버({names})를 주지 않았습니다. `cody trust`로 "
        "허용하세요.",
    ),
    "unset_variable": (
        "The MCP server {name} needs the variable {variable}. Set it, or remove the server from "
        "worker.mcp.",
        "MCP 서버 {name}에 환경 변수 {variable}이(가) 필요합니다. 변수를 설정하거나 worker.mcp에서 "
        "서버를 지우세요.",
    ),
}
