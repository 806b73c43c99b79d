"""The free trial of the tests, and the tests before and after a patch."""

MESSAGES = {
    "names_original": (
        "The test command names your original folder and has no sandbox, so it may test and "
        "change that folder, not the copy. Use paths from the repository's root.",
        "테스트 명령이 원본 폴더를 가리키고 샌드박스도 없어서, 사본이 아닌 원본을 테스트하고 "
        "바꿀 수 있습니다. 저장소 루트 기준의 경로를 쓰세요.",
    ),
    "no_network": (
        "No test passed in the copy, because the network is closed to them ({line}). Fetch "
        "what they need with `setup`, or name the host in [sandbox] domains, in cody.toml.",
        "네트워크가 막혀 있어 사본에서 통과한 테스트가 없습니다({line}). cody.toml의 "
        "`setup`으로 필요한 것을 받아 두거나 [sandbox] domains에 호스트를 적으세요.",
    ),
    "refused": (
        "No test passed in the copy, because a connection was refused ({line}). Start that "
        "server, and name its port in [sandbox] ports in cody.toml.",
        "연결이 거부되어 사본에서 통과한 테스트가 없습니다({line}). 해당 서버를 시작하고 "
        "cody.toml의 [sandbox] ports에 포트를 적으세요.",
    ),
    "read_only": (
        "No test passed in the copy, because they write to a read-only folder ({line}). Give "
        "the copy its own dependencies with `setup` in cody.toml, or have the tests write to "
        "the temporary folder.",
        "읽기 전용 폴더에 쓰려고 해서 사본에서 통과한 테스트가 없습니다({line}). cody.toml의 "
        "`setup`으로 사본에 의존성을 따로 설치하거나, 테스트가 임시 폴더에 쓰도록 하세요.",
    ),
    "missing_tool": (
        "The gauntlet cannot run, because {how}. Or turn its gate off in cody.toml.",
        "건틀릿을 실행할 수 없습니다. {how}. 또는 cody.toml에서 해당 게이트를 끄세요.",
    ),
    "nothing_spent": ("{cause} Nothing was spent.", "{cause} 비용은 들지 않았습니다."),
    "cannot_start": (
        "The test command cannot start in the copy ({cause}). Nothing was spent. Correct it, "
        "or have `setup` install what it needs, and run again.",
        "사본에서 테스트 명령을 시작할 수 없습니다({cause}). 비용은 들지 않았습니다. 명령을 "
        "고치거나 `setup`으로 필요한 것을 설치한 뒤 다시 실행하세요.",
    ),
    "leaves_copy": (
        "The tests need {path}, which lies outside the project and so is not beside the "
        "copy. Name it by its full path, or give --repo a folder that holds both.",
        "테스트에 필요한 {path}은(는) 프로젝트 밖에 있어 사본 옆에 없습니다. 전체 경로로 "
        "적거나, 둘을 모두 포함하는 폴더를 --repo로 지정하세요.",
    ),
    "fixed": ("fixed: {name}", "고침: {name}"),
    "broken": ("broken: {name}", "깨짐: {name}"),
    "old": ("failed before too: {name}", "전에도 실패: {name}"),
    "doubt_unnamed": (
        "The output does not name every failure, so new ones cannot be ruled out. Have the "
        "command write {{reports}}/junit.xml.",
        "출력에 실패한 테스트가 모두 나오지 않아 새 실패가 없다고 단정할 수 없습니다. 명령이 "
        "{{reports}}/junit.xml을 쓰도록 하세요.",
    ),
    "doubt_stopped_early": (
        "The runner stopped early, so new failures cannot be ruled out. Have it go on after "
        "a failure (no -x; cargo test --no-fail-fast; pytest "
        "--continue-on-collection-errors).",
        "테스트가 도중에 멈춰 새 실패가 없다고 단정할 수 없습니다. 실패해도 계속하도록 "
        "하세요(-x 빼기, cargo test --no-fail-fast, pytest --continue-on-collection-errors).",
    ),
    "doubt_none_passed": (
        "No test passed, so the tests say nothing about this patch.",
        "통과한 테스트가 없어 이 패치에 대해 알 수 있는 것이 없습니다.",
    ),
    "accepted": (
        "only old failures, which you accept: {command}",
        "기존 실패만 남았으며 허용했습니다: {command}",
    ),
    "finding_old": (
        "the tests fail, but only those that failed before; --accept-old-failures lets that pass",
        "테스트가 실패하지만 전에도 실패하던 것뿐입니다. --accept-old-failures를 붙이면 통과합니다",
    ),
    "next_old": (
        'cody apply {run} --accept-old-failures{more}, or cody revise {run} "what to do"',
        'cody apply {run} --accept-old-failures{more} 또는 cody revise {run} "할 일"',
    ),
    "lost": (
        "{n:test|tests} fewer ran than before",
        "전보다 테스트가 {n:,}개 적게 실행되었습니다",
    ),
    "unnoticed": (
        "The patch's tests pass on the old source too, so they do not notice the change.",
        "패치의 테스트가 이전 소스에서도 통과하므로 이 변경을 감지하지 못합니다.",
    ),
}
