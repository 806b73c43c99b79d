"""Why a shell line cannot be read, and each feature that keeps one from being plain."""

MESSAGES = {
    "too_long": (
        "The line is longer than {most:,} characters. Split it up.",
        "명령줄이 {most:,}자를 넘습니다. 나눠서 실행하세요.",
    ),
    "hidden_script": (
        "what `{program}` runs is not written in it",
        "`{program}`에서 실행할 내용이 명령줄에 없습니다",
    ),
    "not_opened": ("nothing opens its `{sign}`", "`{sign}`의 여는 짝이 없습니다"),
    "not_closed": ("a `{sign}` is missing", "닫는 `{sign}` 기호가 없습니다"),
    "no_target": ("nothing follows its `{sign}`", "`{sign}` 뒤에 아무것도 없습니다"),
    "too_many_words": (
        "The line has more than {most:,} words. Split it up.",
        "명령줄의 단어가 {most:,}개를 넘습니다. 나눠서 실행하세요.",
    ),
    "too_deep": (
        "The line is nested more than {most} levels deep. Simplify it.",
        "명령줄의 중첩이 {most}단계를 넘습니다. 단순하게 하세요.",
    ),
    "too_many_spellings": (
        "A word expands to more than {most} others. Split it up.",
        "단어 하나가 {most}개 넘게 확장됩니다. 나눠서 실행하세요.",
    ),
    "open_quote": ("a quote is not closed", "따옴표가 닫히지 않았습니다"),
    "computed_program": (
        "it computes the name of a program",
        "프로그램 이름이 실행할 때 정해집니다",
    ),
    "command_in_string": ("it runs a command inside a string", "문자열 안에서 명령을 실행합니다"),
    "open_parenthesis": ("a parenthesis is not closed", "소괄호가 닫히지 않았습니다"),
    "open_bracket": ("a bracket is not closed", "괄호가 닫히지 않았습니다"),
    "too_many_files": (
        "The call names more than {most:,} files. Split it up.",
        "호출이 가리키는 파일이 {most:,}개를 넘습니다. 나눠서 실행하세요.",
    ),
    "a_comment": ("a comment", "주석"),
    "a_background_job": ("a background job", "백그라운드 작업"),
    "a_redirect": ("a redirect", "리디렉션"),
    "a_compound_command": ("a compound command", "복합 명령"),
    "an_assignment": ("an assignment", "변수 대입"),
    "a_wildcard": ("a wildcard", "와일드카드"),
    "a_substitution": ("a substitution", "명령 치환"),
    "a_variable": ("a variable", "변수"),
    "a_call_operator": ("a call operator", "호출 연산자"),
}
