"""Why there is no sandbox, and what it has open."""

MESSAGES = {
    "missing": ("{program} is missing", "{program}이(가) 없습니다"),
    "windows": (
        "Windows has no sandbox; run cody in WSL 2 to get one",
        "Windows에는 샌드박스가 없습니다. 필요하면 WSL 2에서 cody를 실행하세요",
    ),
    "no_bubblewrap": (
        "bubblewrap is missing; install the packages bubblewrap and socat",
        "bubblewrap이 없습니다. bubblewrap과 socat 패키지를 설치하세요",
    ),
    "bubblewrap_fails": (
        "bubblewrap cannot start ({cause}); allow it to use user namespaces",
        "bubblewrap을 시작할 수 없습니다({cause}). 사용자 네임스페이스 사용을 허용하세요",
    ),
    "no_socat": (
        "socat is missing; install the package socat",
        "socat이 없습니다. socat 패키지를 설치하세요",
    ),
    "off": ('worker.sandbox is "off"', 'worker.sandbox가 "off"입니다'),
    "required": (
        'worker.sandbox is "required", and there is none: {cause}.',
        'worker.sandbox가 "required"인데 샌드박스가 없습니다: {cause}.',
    ),
}
