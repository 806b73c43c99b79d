"""Why there is no sandbox, and what it has open."""

MESSAGES = {
    "missing": ("{program} is missing", "{program}이(가) 없습니다"),
    "off": ('worker.sandbox is "off"', 'worker.sandbox가 "off"입니다'),
    "none": (
        "No sandbox works on this machine ({causes}), so nothing was started. {fix}",
        "이 컴퓨터에서 동작하는 샌드박스가 없어({causes}) 아무것도 시작하지 않았습니다. {fix}",
    ),
    "run_this": (
        "Run this once: {command}",
        "다음 명령을 한 번 실행하세요: {command}",
    ),
    "no_command": (
        "Install bubblewrap on Linux, or run cody outside any other sandbox on macOS.",
        "Linux에서는 bubblewrap을 설치하고, macOS에서는 다른 샌드박스 밖에서 cody를 실행하세요.",
    ),
    "did_not_start": (
        "it did not start",
        "시작되지 않았습니다",
    ),
    "leaks": (
        "a test command could {what}",
        "시험 명령이 다음을 할 수 있었습니다: {what}",
    ),
    "could_read": (
        "read a secret",
        "비밀 읽기",
    ),
    "could_write": (
        "write outside its folder",
        "폴더 밖에 쓰기",
    ),
    "could_connect": (
        "connect out",
        "바깥으로 연결",
    ),
    "offer": (
        "Workers need a sandbox. Run `{command}` now?",
        "워커에는 샌드박스가 필요합니다. 지금 `{command}` 명령을 실행할까요?",
    ),
    "closed_path": (
        'The sandbox keeps {path} closed. To open it, add read = ["{path}"] under [sandbox] in '
        "cody.toml, and run `cody trust`.",
        "샌드박스가 {path}을(를) 막고 있습니다. 열려면 cody.toml의 [sandbox]에 read = "
        '["{path}"]를 추가하고 `cody trust`를 실행하세요.',
    ),
    "limit_memory": (
        "It was ended for using more than {limit:,} MB of memory. If that is right, raise "
        "limits.memory_mb.",
        "메모리를 {limit:,} MB 넘게 써서 종료했습니다. 정상이라면 limits.memory_mb를 올리세요.",
    ),
    "limit_processes": (
        "It was ended for running more than {limit:,} processes. If that is right, raise "
        "limits.processes.",
        "프로세스를 {limit:,}개 넘게 실행해서 종료했습니다. 정상이라면 limits.processes를 "
        "올리세요.",
    ),
    "limit_disk": (
        "It was ended for writing more than {limit:,} MB to disk. If that is right, raise "
        "limits.disk_mb.",
        "디스크에 {limit:,} MB 넘게 써서 종료했습니다. 정상이라면 limits.disk_mb를 올리세요.",
    ),
}
