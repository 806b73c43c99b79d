"""A copy's dependencies, and the `setup` command that builds them."""

MESSAGES = {
    "doing_setup": ("set the copy up", "사본 준비"),
    "doing_restore": ("restore the copy's dependencies", "사본의 의존성 복원"),
    "running": ("Running setup: {command}", "setup 실행 중: {command}"),
    "failed": (
        "The setup command `{command}` exited with {code}. It cost nothing. Correct `setup` in "
        "cody.toml, or --setup, and try again. Its last lines:",
        "setup 명령 `{command}`이(가) {code}(으)로 끝났습니다. 비용은 들지 않았습니다. cody.toml의 "
        "`setup`이나 --setup을 고친 뒤 다시 시도하세요. 마지막 출력:",
    ),
    "too_slow": (
        "The setup command `{command}` was ended after {seconds} s. It cost nothing. Raise "
        "worker.setup_timeout_s, and try again.",
        "setup 명령 `{command}`을(를) {seconds}초 뒤에 중단했습니다. 비용은 들지 않았습니다. "
        "worker.setup_timeout_s를 늘린 뒤 다시 시도하세요.",
    ),
    "untrusted": (
        "`setup` and [sandbox] in cody.toml were not used. Allow them with `cody trust`.",
        "cody.toml의 `setup`과 [sandbox]는 쓰이지 않았습니다. `cody trust`로 허용하세요.",
    ),
    "test_installs": (
        "The test command runs `{step}`, which would change your own environment. Nothing was "
        "spent. Move that step to `setup` in cody.toml, or to --setup.",
        "테스트 명령이 `{step}`을(를) 실행하므로 내 환경이 바뀔 수 있습니다. "
        "비용은 들지 않았습니다. 그 단계를 cody.toml의 `setup`이나 --setup으로 옮기세요.",
    ),
    "doubt_renamed": (
        "The package {name} is installed from a folder of another name, so the tests would "
        "import your original and not the copy. {fix}",
        "{name} 패키지가 이름이 다른 폴더에서 설치되어, 테스트가 사본이 아닌 원본을 "
        "가져오게 됩니다. {fix}",
    ),
    "doubt_compiled": (
        "The package {name} has compiled parts, which were not built from the copy's code. {fix}",
        "{name} 패키지의 컴파일된 부분은 사본의 코드로 빌드된 것이 아닙니다. {fix}",
    ),
    "doubt_elsewhere": (
        "The tests would import an installed copy of {name}, which no patch reaches. {fix}",
        "테스트가 따로 설치된 {name}을(를) 가져오게 되어 패치가 반영되지 않습니다. {fix}",
    ),
    "fix_set": (
        "Nothing was spent. Give the copy dependencies of its own with `setup` in cody.toml, or "
        "--setup: see `cody docs environments`.",
        "비용은 들지 않았습니다. cody.toml의 `setup`이나 --setup으로 사본에 의존성을 따로 "
        "만드세요. `cody docs environments`를 참고하세요.",
    ),
    "fix_editable": (
        "Nothing was spent. Have `setup` install it as editable, as with `pip install -e .`.",
        "비용은 들지 않았습니다. `setup`이 `pip install -e .`처럼 설치하게 하세요.",
    ),
    "too_many_links": (
        "The project has {n:linked folder|linked folders}, and the sandbox can hold about "
        "{limit:,}. Nothing was spent. Use `setup` in cody.toml, or --setup, or share their "
        "parent folder in copy.share.",
        "연결할 폴더가 {n:,}개인데 샌드박스는 약 {limit:,}개까지 담을 수 있습니다. 비용은 들지 "
        "않았습니다. cody.toml의 `setup`이나 --setup을 쓰거나, copy.share에 상위 폴더를 적으세요.",
    ),
    "not_on_patch": (
        "It has not run on this patch's {files}. After reading the patch: {command}",
        "이 패치의 {files}에는 아직 실행하지 않았습니다. 패치를 읽은 뒤: {command}",
    ),
    "on_patch": ("{command}, on this patch", "{command} (이 패치에 실행)"),
    "label": ("setup", "setup"),
    "label_open": ("open", "개방"),
    "open_ports": ("ports {names} to the tests", "포트 {names} (테스트)"),
    "open_domains": (
        "{names} to the worker's shell and the tests",
        "{names} (워커의 셸과 테스트)",
    ),
    "open_read": ("{names} for the worker to read", "{names} (워커가 읽기)"),
    "none": (
        "Run {run} has no setup command. Give one with --setup.",
        "실행 {run}에는 setup 명령이 없습니다. --setup으로 지정하세요.",
    ),
    "other_patch": (
        "{given} is not the patch of run {run}, and nothing was run. Read `cody diff {run}`; "
        "its patch is now {current}.",
        "{given}은(는) 실행 {run}의 패치가 아니므로 아무것도 실행하지 않았습니다. "
        "`cody diff {run}`을(를) 읽어 보세요. 현재 패치는 {current}입니다.",
    ),
    "not_locked": (
        "The lock file is not up to date. {error}",
        "잠금 파일을 갱신하지 못했습니다. {error}",
    ),
    "label_packages": ("Packages", "패키지"),
}
