"""What `cody doctor` finds."""

MESSAGES = {
    "does_not_start": (
        "{program} does not start ({output}). {fix}",
        "{program}을(를) 시작할 수 없습니다({output}). {fix}",
    ),
    "install_git": ("Install git, and put it on PATH.", "git을 설치하고 PATH에 추가하세요."),
    "install_claude": ("Install Claude Code again.", "Claude Code를 다시 설치하세요."),
    "old_git": (
        "{version} is too old: cody needs {oldest} or later. Please upgrade git.",
        "{version}은(는) 너무 오래되었습니다. {oldest} 이상이 필요하니 git을 업그레이드하세요.",
    ),
    "old_claude": (
        "{version} is too old: cody needs {oldest} or later. Please upgrade it: `claude update`.",
        "{version}은(는) 너무 오래되었습니다. {oldest} 이상이 필요하니 `claude update`로 "
        "업그레이드하세요.",
    ),
    "tested_with": ("cody is tested with {version}", "cody가 테스트한 버전은 {version}입니다"),
    "no_sandbox": (
        "{why}. Without one, the worker's code runs with your rights.",
        "{why}. 샌드박스가 없으면 워커의 코드가 사용자의 권한으로 실행됩니다.",
    ),
    "no_key": (
        "There is no key in {file}. Give it with `cody key set`.",
        "{file}에 키가 없습니다. `cody key set`으로 입력하세요.",
    ),
    "key_readable": (
        "Others can read the key. Run: chmod 600 {file}",
        "다른 사용자가 키를 읽을 수 있습니다. 다음을 실행하세요: chmod 600 {file}",
    ),
    "key": ("in {file}", "{file}에 있습니다"),
    "credit": ("{balance}, floor {floor}", "{balance}, 하한 {floor}"),
    "network": (
        "proxy and certificate settings load; `--live` tries {url}",
        "프록시와 인증서 설정이 정상입니다. {url} 연결은 `--live`로 확인합니다",
    ),
    "tiers": (
        "{tier} by default: {model} {effort}, {budget}",
        "기본값 {tier}: {model} {effort}, {budget}",
    ),
    "rules": ("workers must read {n:rule file|rule files}", "워커가 읽어야 할 규칙 파일 {n}개"),
    "untrusted": (
        "The commands of {file} do not run. Allow them with `cody trust`.",
        "{file}의 명령이 실행되지 않습니다. `cody trust`로 허용하세요.",
    ),
    "tests": ("tests: {command}", "테스트: {command}"),
    "test_left_out": (
        'no test command; add `test = "..."` at the top of cody.toml',
        '테스트 명령이 없습니다. cody.toml 맨 위에 `test = "..."`를 추가하세요',
    ),
    "no_tests": (
        "no test command; `cody init` proposes one",
        "테스트 명령이 없습니다. `cody init`이 제안해 줍니다",
    ),
    "scripted_failed": (
        "A run with a scripted model failed: {cause}",
        "모의 모델로 한 실행이 실패했습니다: {cause}",
    ),
    "shell_failed": (
        "The worker's shell does not work: {output}. {fix}",
        "워커의 셸이 동작하지 않습니다: {output}. {fix}",
    ),
    "mend_shell": (
        "Install bash, which on Windows comes with Git for Windows.",
        "bash를 설치하세요. Windows에서는 Git for Windows에 들어 있습니다.",
    ),
    "scripted": (
        "a run with a scripted model went through, with a shell command, at no cost",
        "모의 모델로 한 실행이 셸 명령까지 비용 없이 끝났습니다",
    ),
    "scripted_sandboxed": (
        "a run with a scripted model went through, with a sandboxed shell command, at no cost",
        "모의 모델로 한 실행이 샌드박스 안의 셸 명령까지 비용 없이 끝났습니다",
    ),
    "ask_live": (
        "Spend at most {budget} of your credit on a test run?",
        "시험 실행에 크레딧을 최대 {budget} 사용할까요?",
    ),
    "no_usage": (
        "A reply came without its usage, so its cost is an estimate.",
        "사용량이 없는 응답이 있어 비용은 추정치입니다.",
    ),
    "live_failed": ("{cause} It cost {cost}.", "{cause} 비용은 {cost}입니다."),
    "live": (
        "the API answered, for {cost}; compare that with the Console's Usage page",
        "API가 응답했고 비용은 {cost}입니다. Console의 Usage 페이지와 비교해 보세요",
    ),
    "sandbox": (
        "{backend}, for the worker and the tests; a probe could not read, write or connect",
        "{backend}, 워커와 테스트에 적용됩니다. 시험 명령이 읽기, 쓰기, 연결을 모두 하지 "
        "못했습니다",
    ),
    "only_in_copy": (
        "A run gets its tools from `setup`. To use `cody gauntlet` here too, install these into "
        "the project's environment:",
        "실행은 `setup`에서 도구를 받습니다. 여기서도 `cody gauntlet`을 쓰려면 프로젝트 환경에 "
        "다음을 설치하세요:",
    ),
}
