"""The CRAP gate's verdicts, and the gauntlet's missing tools."""

MESSAGES = {
    "no_source": (
        "the coverage report names no source file; check gauntlet.source",
        "커버리지 보고서에 소스 파일이 없습니다. gauntlet.source를 확인하세요",
    ),
    "no_function": (
        "the source has no function; check gauntlet.source",
        "소스에 함수가 없습니다. gauntlet.source를 확인하세요",
    ),
    "none_changed": ("no function changed", "바뀐 함수가 없습니다"),
    "above": (
        "{above:,} of {n:function|functions} above {limit:g}: split them, or test them",
        "함수 {n:,}개 중 {above:,}개가 {limit:g}을(를) 넘습니다. 나누거나 테스트하세요",
    ),
    "within": (
        "{n:function|functions}, at most {highest:.1f} (limit {limit:g})",
        "함수 {n:,}개, 최대 {highest:.1f} (한도 {limit:g})",
    ),
    "no_worse": (
        "{n:function|functions}; {above:,} above {limit:g} as before, and no worse",
        "함수 {n:,}개 중 {above:,}개가 전처럼 {limit:g}을(를) 넘지만 나빠지지는 않았습니다",
    ),
    "was": ("{figures}  (was {before:.1f})", "{figures}  (이전 {before:.1f})"),
    "tool_missing": ("{name} is missing: {how}", "{name}이(가) 없습니다: {how}"),
    "put_on_path": ("install it, or put it on PATH", "설치하거나 PATH에 넣으세요"),
}
