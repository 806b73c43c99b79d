"""What `cody init` says."""

MESSAGES = {
    "done": ("{root} is now set up.", "{root} 설정을 마쳤습니다."),
    "already": ("{root} is already set up.", "{root}은(는) 이미 설정되어 있습니다."),
    "wrote": ("wrote", "작성"),
    "wired": ("wired", "연결"),
    "backup": ("backup", "백업"),
    "next": ("next", "다음"),
    "write_rules": (
        "Say in {file} and {folder}/ what agents may not do, and commit both.",
        "에이전트가 하면 안 되는 일을 {file}과 {folder}/에 적고 둘 다 커밋하세요.",
    ),
    "trust": (
        "Read {file}, then run `cody trust` so that its commands may run.",
        "{file}을(를) 읽은 뒤 `cody trust`로 그 명령의 실행을 허용하세요.",
    ),
    "approve_claude": (
        "Start Claude Code here again, and trust this folder if it asks.",
        "여기서 Claude Code를 다시 시작하고, 물어보면 이 폴더를 신뢰하세요.",
    ),
    "approve_codex": (
        "In Codex, trust this project, then approve each of cody's hooks in /hooks. "
        "Until then Codex runs none of them, and nothing is guarded.",
        "Codex에서 이 프로젝트를 신뢰한 뒤 /hooks에서 cody의 훅을 하나씩 승인하세요. "
        "그 전에는 훅이 실행되지 않아 아무것도 보호되지 않습니다.",
    ),
    "approve_grok": (
        "In Grok, run /hooks-trust and reload the hooks. Until then nothing is guarded.",
        "Grok에서 /hooks-trust를 실행하고 훅을 다시 불러오세요. 그 전에는 보호되지 않습니다.",
    ),
    "keep_out_of_git": (
        "Keep {file} out of git: its paths are this machine's.",
        "{file}에는 이 컴퓨터의 경로가 들어 있으니 git에 넣지 마세요.",
    ),
    "no_host": (
        "No host is wired. Install the plugin, or run `cody init --host NAME`.",
        "연결된 호스트가 없습니다. 플러그인을 설치하거나 `cody init --host NAME`을 실행하세요.",
    ),
    "bad_manifest": (
        "{file} is not valid JSON: {error}. Correct it, and try again.",
        "{file}이(가) 올바른 JSON이 아닙니다: {error}. 고친 뒤 다시 시도하세요.",
    ),
    "setup": (
        "Each run will build its own dependencies with `{command}`.",
        "실행마다 `{command}`(으)로 의존성을 따로 만듭니다.",
    ),
    "gates_off": (
        "These gates are off: {gates}. cody.toml says what each needs.",
        "다음 게이트는 꺼져 있습니다: {gates}. 각각에 필요한 것은 cody.toml에 적혀 있습니다.",
    ),
    "no_source": (
        "No source in Python, JavaScript, Go, Rust or Java was found. Set `test` in cody.toml.",
        "Python, JavaScript, Go, Rust, Java 소스를 찾지 못했습니다. cody.toml에 `test`를 "
        "지정하세요.",
    ),
    "gauntlet_off": (
        "The gauntlet is off, since it needs one test command that it can count: `cody docs "
        "gauntlet`.",
        "건틀릿은 테스트 수를 셀 수 있는 명령 하나가 필요해 꺼 두었습니다: `cody docs gauntlet`.",
    ),
}
