"""What is wrong with a `.rules` file. Each follows its file and line, and so is in lower case."""

MESSAGES = {
    "nul": ("this line holds a NUL character. Remove it", "이 줄에 NUL 문자가 있습니다. 지우세요"),
    "invisible": (
        "this line holds the invisible character U+{code:04X}. Type it again",
        "이 줄에 보이지 않는 문자 U+{code:04X}가 있습니다. 다시 입력하세요",
    ),
    "tab": (
        "Starlark allows no tabs. Use spaces",
        "Starlark에는 탭을 쓸 수 없습니다. 공백을 쓰세요",
    ),
    "adjacent_strings": (
        "two strings stand side by side. Put a comma or a + between them",
        "문자열 두 개가 붙어 있습니다. 사이에 쉼표나 +를 넣으세요",
    ),
    "f_string_sign": ("an f-string takes no = and no !a", "f-문자열에는 =와 !a를 쓸 수 없습니다"),
    "string_prefix": (
        "a string can start only with r, f or fr",
        "문자열 접두사는 r, f, fr만 쓸 수 있습니다",
    ),
    "not_ascii": (
        "the name {name} is not ASCII. Rename it, or put it in quotes",
        "이름 {name}에 ASCII가 아닌 문자가 있습니다. 이름을 바꾸거나 따옴표로 감싸세요",
    ),
    "not_allowed": (
        "`{word}` is not allowed in a rule file",
        "규칙 파일에는 `{word}` 구문을 쓸 수 없습니다",
    ),
    "underscore": ("a number cannot hold an underscore", "숫자에는 밑줄을 넣을 수 없습니다"),
    "file_too_deep": ("the file is nested too deeply", "파일의 중첩이 너무 깊습니다"),
    "nested_over": ("this is nested more than {most} levels deep", "중첩이 {most}단계를 넘습니다"),
    "chained_comparison": (
        "comparisons cannot be chained. Use `and`",
        "비교는 이어 쓸 수 없습니다. `and`를 쓰세요",
    ),
    "for_else": (
        "Starlark has no `for ... else` and no decorators",
        "Starlark에는 `for ... else`와 데코레이터가 없습니다",
    ),
    "chained_assignment": ("assignments cannot be chained", "대입은 이어 쓸 수 없습니다"),
    "f_string_format": (
        "an f-string takes no format after a colon",
        "f-문자열의 콜론 뒤에는 서식을 쓸 수 없습니다",
    ),
    "slash_parameter": (
        "Starlark has no `/` among parameters",
        "Starlark의 매개변수에는 `/`를 쓸 수 없습니다",
    ),
    "star": (
        "`*` cannot unpack here. Join lists with +",
        "여기서는 `*`로 풀 수 없습니다. 리스트는 +로 이으세요",
    ),
    "double_star": (
        "`**` cannot unpack here. Join dicts with |",
        "여기서는 `**`로 풀 수 없습니다. 딕셔너리는 |로 합치세요",
    ),
    "bare_tuple": ("a tuple to loop over needs parentheses", "반복할 튜플은 괄호로 감싸야 합니다"),
    "trailing_comma": (
        "a comma at the end makes this a tuple. Remove it, or add parentheses",
        "끝의 쉼표 때문에 튜플이 됩니다. 쉼표를 지우거나 괄호로 감싸세요",
    ),
    "argument_order": (
        "arguments go in this order: plain ones, named ones, one *args, one **kwargs",
        "인자는 일반 인자, 이름 붙은 인자, *args 하나, **kwargs 하나 순서로 씁니다",
    ),
    "undefined": ("{name} is not defined", "정의되지 않은 이름입니다: {name}"),
    "stray_return": ("`return` stands outside a function", "`return`이 함수 밖에 있습니다"),
    "stray_break": (
        "`break` or `continue` stands outside a loop",
        "`break`나 `continue`가 반복문 밖에 있습니다",
    ),
    "not_iterable": ("cannot loop over a {kind}", "{kind} 값은 반복할 수 없습니다"),
    "too_many_steps": (
        "the file takes more than {most:,} steps. Simplify it",
        "파일을 실행하는 데 {most:,}단계가 넘게 듭니다. 단순하게 하세요",
    ),
    "value_too_deep": (
        "a value is nested more than {most} levels deep",
        "값의 중첩이 {most}단계를 넘습니다",
    ),
    "number_too_large": ("a number is too large", "숫자가 너무 큽니다"),
    "changed_in_loop": (
        "a {kind} cannot change while a loop reads it",
        "반복문이 읽는 중인 {kind} 값은 바꿀 수 없습니다",
    ),
    "operator": (
        "this operator is not allowed in a rule file",
        "규칙 파일에는 이 연산자를 쓸 수 없습니다",
    ),
    "bool_as_number": ("True and False are no numbers", "True와 False는 숫자가 아닙니다"),
    "no_keywords": (
        "{name}() takes no keyword arguments",
        "{name}()에는 키워드 인자를 줄 수 없습니다",
    ),
    "cannot_fill": (
        "cannot fill {field} in {template}",
        "{template}의 {field} 자리를 채울 수 없습니다",
    ),
    "too_many_values": ("too many values for {template}", "{template}에 넣을 값이 너무 많습니다"),
    "mixed_fields": (
        "{template} mixes {{}} with numbered fields",
        "{template}에 {{}}와 번호 붙은 필드가 섞여 있습니다",
    ),
    "braces": ("cannot read the braces in {template}", "{template}의 중괄호를 읽을 수 없습니다"),
    "no_key": ("there is no key {key}", "없는 키입니다: {key}"),
    "too_deep": ("this is nested too deeply", "중첩이 너무 깊습니다"),
    "no_value": ("this assigns nothing", "대입할 값이 없습니다"),
    "unpack": (
        "cannot unpack {values} values into {names} names",
        "값 {values}개를 이름 {names}개에 나눠 담을 수 없습니다",
    ),
    "bad_target": ("cannot assign to this", "여기에는 대입할 수 없습니다"),
    "calls_too_deep": (
        "calls are nested more than {most} deep",
        "호출의 중첩이 {most}단계를 넘습니다",
    ),
    "argument_twice": ("the argument {name} is given twice", "인자를 두 번 주었습니다: {name}"),
    "no_method": ("a {kind} has no method {name}", "{kind} 값에는 {name} 메서드가 없습니다"),
    "bad_constant": (
        "{value} is not allowed in a rule file",
        "규칙 파일에 쓸 수 없는 값입니다: {value}",
    ),
    "unset": ("{name} is used before it has a value", "값을 넣기 전에 쓴 이름입니다: {name}"),
    "key_twice": ("a key stands twice in this dict", "이 딕셔너리에 같은 키가 두 번 있습니다"),
    "bom": (
        "{path} starts with a BOM, which Codex refuses. Save it as UTF-8 without one.",
        "{path} 파일이 BOM으로 시작해서 Codex가 거부합니다. BOM 없는 UTF-8로 저장하세요.",
    ),
    "bare_name": (
        "name must be the bare name of a program, not {given}",
        "name에는 경로 없이 프로그램 이름만 써야 합니다(현재 {given})",
    ),
    "relative_path": ("the path {path} is not absolute", "절대 경로가 아닙니다: {path}"),
    "path_ending": (
        "the path {path} does not end in {name}",
        "경로 {path}의 끝이 {name}이어야 합니다",
    ),
    "host": (
        "host must be one name without a scheme, path or *, not {given}",
        "host에는 스킴, 경로, * 없이 이름 하나만 써야 합니다(현재 {given})",
    ),
    "wrong_type": (
        "{name} must be a {wanted}, not a {given}",
        "{name} 값은 {wanted}이어야 합니다(현재 {given})",
    ),
    "empty": ("{name} cannot be empty", "{name} 값은 비워 둘 수 없습니다"),
    "not_words": (
        "{name} takes strings and non-empty lists of strings, not {given}",
        "{name}에는 문자열이나 비어 있지 않은 문자열 리스트를 써야 합니다(현재 {given})",
    ),
    "not_a_choice": (
        "{name} must be one of {choices}, not {given}",
        "{name} 값은 {choices} 중 하나여야 합니다(현재 {given})",
    ),
    "blank_justification": ("justification cannot be blank", "justification은 비워 둘 수 없습니다"),
    "open_example": (
        "cannot split the example {example}: {sign} is not closed",
        "예시 {example}의 {sign} 기호가 닫히지 않아 단어로 나눌 수 없습니다",
    ),
    "empty_example": ("an example in {name} is empty", "{name}에 빈 예시가 있습니다"),
    "example_fails": (
        "the example `{example}` does not match its rule",
        "예시가 규칙과 맞지 않습니다: `{example}`",
    ),
    "example_matches": (
        "the example `{example}` matches, but is in not_match",
        "not_match의 예시가 규칙과 맞습니다: `{example}`",
    ),
}
