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
}
