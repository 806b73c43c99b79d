"""What `cody init` says."""

MESSAGES = {
    "no_source": (
        "No Python, JavaScript or Go source was found. See `cody docs gauntlet` for others.",
        "Python, JavaScript, Go 소스를 찾지 못했습니다. 다른 언어는 `cody docs gauntlet`을 보세요.",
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
    "gauntlet_off": (
        "The gauntlet is off, since it cannot count this runner's tests: `cody docs gauntlet`.",
        "이 러너의 테스트 수를 셀 수 없어 건틀릿은 꺼 두었습니다: `cody docs gauntlet`.",
    ),
}
