"""The gauntlet's verdicts."""

MESSAGES = {
    "timed_out": (
        "stopped before its end; gauntlet.timeout_s is {limit:g}",
        "끝나기 전에 중단했습니다. gauntlet.timeout_s는 {limit:g}입니다",
    ),
    "folder_replaced": (
        "a command has put a link in place of the gauntlet's own folder",
        "어떤 명령이 건틀릿의 폴더를 링크로 바꿨습니다",
    ),
    "program_missing": (
        "a program is missing; `cody doctor` names it",
        "없는 프로그램이 있습니다. `cody doctor`로 확인하세요",
    ),
    "coverage_report": ("the coverage report", "커버리지 보고서"),
    "same_lines": (
        "{n} lines are the same as {path}:{line}",
        "{n}줄이 {path}:{line} 부분과 같습니다",
    ),
    "none": ("none", "0"),
    "duplicates": ("{found} in {n:file|files}", "파일 {n:,}개에서 중복 {found}건"),
    "new_duplicates": (
        "{found} new in {n:file|files}",
        "파일 {n:,}개에서 새 중복 {found}건",
    ),
    "too_short": (
        "every file is too short to hold one",
        "모든 파일이 중복이 있기에는 너무 짧습니다",
    ),
    "no_report": ("{tool} wrote no report", "{tool}이(가) 보고서를 쓰지 않았습니다"),
    "report_of": ("{tool}'s report", "{tool}의 보고서"),
    "jscpd_stray": (
        "jscpd's report names {path}, which is no source file",
        "jscpd의 보고서에 소스 파일이 아닌 경로가 있습니다: {path}",
    ),
    "jscpd_read_nothing": (
        "jscpd read no source file, not even {path}",
        "jscpd가 소스 파일을 하나도 읽지 않았습니다({path} 포함)",
    ),
    "survived": ("no test notices", "어떤 테스트도 알아채지 못합니다:"),
    "uncovered": ("no test reaches", "어떤 테스트도 도달하지 않습니다:"),
    "not_run": ("not run:", "실행되지 않았습니다:"),
    "survivors": (
        "{alive:,} of {tried:,} survived",
        "{tried:,}개 중 {alive:,}개 생존",
    ),
    "all_killed": ("{tried:,} of {tried:,} killed", "{tried:,}개 모두 잡힘"),
    "with_limit": ("{outcome} (limit {limit})", "{outcome}(한도 {limit})"),
    "copy_fails": (
        "the tests fail on an unchanged copy ({summary}); see copy.share",
        "바꾸지 않은 사본에서 테스트가 실패합니다({summary}). copy.share를 확인하세요",
    ),
    "nothing_to_mutate": (
        "nothing to mutate has changed",
        "변이시킬 코드가 바뀌지 않았습니다",
    ),
    "mutants_stray": (
        "the mutation report names no source file; check gauntlet.source",
        "변이 보고서에 소스 파일이 없습니다. gauntlet.source를 확인하세요",
    ),
    "no_mutant_made": (
        "no mutant was made, though there is code to mutate",
        "변이시킬 코드가 있는데도 뮤턴트가 만들어지지 않았습니다",
    ),
    "no_mutant": ("the changed lines give no mutant", "바뀐 줄에서는 뮤턴트가 나오지 않습니다"),
    "no_result": (
        "the tests came to a result on none of {n:mutant|mutants}",
        "뮤턴트 {n:,}개 중 어느 것에서도 테스트 결과가 나오지 않았습니다",
    ),
    "wrong_mutator": (
        "{tool} can mutate no source file; check gauntlet.mutants",
        "{tool}이(가) 변이시킬 수 있는 소스 파일이 없습니다. gauntlet.mutants를 확인하세요",
    ),
    "not_a_file": (
        "{name} is missing, or is not a plain file",
        "{name} 파일이 없거나 일반 파일이 아닙니다",
    ),
    "too_large": (
        "{name} is larger than the limit of {limit}",
        "{name} 파일이 한도({limit})보다 큽니다",
    ),
    "damaged": (
        "{what} is damaged or of an unknown format ({error})",
        "{what}: 손상되었거나 알 수 없는 형식입니다({error})",
    ),
    "title": ("Gauntlet", "건틀릿"),
    "passed": ("passed", "통과"),
    "failed": ("failed", "실패"),
    "more": (
        "and {n:,} more; --json lists them all",
        "외 {n:,}개. 전체 목록은 --json으로 볼 수 있습니다",
    ),
    "no_coverage": (
        "the tests wrote no coverage; have them write {{reports}}/lcov.info",
        "테스트가 커버리지를 쓰지 않았습니다. {{reports}}/lcov.info에 쓰도록 하세요",
    ),
    "stale": (
        "{name} is stale: the tests did not write it in this run",
        "{name} 파일은 이번 테스트가 쓴 것이 아닙니다",
    ),
    "older_than_code": (
        "{name} is stale: {edited} is newer; run the tests again",
        "{name} 파일이 {edited} 파일보다 오래되었습니다. 테스트를 다시 실행하세요",
    ),
    "exited": ("{name} exited with {code}", "{name} 명령의 종료 코드가 {code}입니다"),
    "waits": ("waits for passing tests", "테스트가 통과해야 판정합니다"),
    "nothing_judged": ("nothing was judged", "아무것도 판정하지 못했습니다"),
    "scope_all": ("all {n:source file|source files}", "소스 파일 {n:,}개 전체"),
    "scope_changes": (
        "the changes in {n:source file|source files}",
        "소스 파일 {n:,}개의 변경 사항",
    ),
    "scope_widened": (
        "{whole}, because a test was changed or removed in {test}",
        "{whole}({test}의 테스트가 바뀌거나 없어졌기 때문입니다)",
    ),
    "stray": (
        "{path} is new and not judged: it lies outside gauntlet.source",
        "새 파일 {path}은(는) gauntlet.source 밖에 있어 판정하지 않습니다",
    ),
    "scope_none": ("no source file changed", "바뀐 소스 파일이 없습니다"),
    "no_source": (
        "there is no source file in {place}; check gauntlet.source",
        "{place}에 소스 파일이 없습니다. gauntlet.source를 확인하세요",
    ),
    "self_test": ("Self-test", "자체 점검"),
    "self_test_scope": (
        "one fault for each gate, planted in a copy",
        "게이트마다 결함 하나를 사본에 심었습니다",
    ),
    "missed": (
        "missed {fault}, and said: {summary}",
        "놓쳤습니다: {fault}. 판정: {summary}",
    ),
    "no_source_to_plant_in": (
        "a fault can be planted only in Python, JavaScript, TypeScript or Go source",
        "결함은 Python, JavaScript, TypeScript, Go 소스에만 심을 수 있습니다",
    ),
    "pass_first": (
        "the tests must first pass on a copy",
        "먼저 사본에서 테스트가 통과해야 합니다",
    ),
    "fault_test": ("a failing test", "실패하는 테스트"),
    "fault_crap": ("a complex untested function", "복잡하고 테스트되지 않은 함수"),
    "fault_mutants": ("a removed test", "삭제된 테스트"),
    "fault_duplicate": ("a duplicate", "중복"),
    "commands_not_planted": (
        "nothing is planted for gauntlet.commands",
        "gauntlet.commands에는 결함을 심지 않습니다",
    ),
    "caught": ("caught {fault}", "잡았습니다: {fault}"),
    "no_tests_to_plant_in": (
        "a fault can be planted only in Python, JavaScript, TypeScript or Go tests; check "
        "gauntlet.test_files",
        "결함은 Python, JavaScript, TypeScript, Go 테스트에만 심을 수 있습니다. "
        "gauntlet.test_files를 확인하세요",
    ),
    "gate_off": ("this gate is off", "이 게이트는 꺼져 있습니다"),
    "no_count": (
        "no count of tests in the output; have the test command write {{reports}}/{name}",
        "출력에 테스트 개수가 없습니다. 테스트 명령이 {{reports}}/{name} 파일을 쓰도록 하세요",
    ),
    "no_junit": (
        "there is no {name} in {folder}",
        "{folder}에 {name} 파일이 없습니다",
    ),
    "tests_failed": (
        "{failed:,} failed, {passed:,} passed",
        "{failed:,}개 실패, {passed:,}개 통과",
    ),
    "no_test_ran": ("no test ran", "실행된 테스트가 없습니다"),
    "tests_exited": (
        "the test command exited with {code}",
        "테스트 명령의 종료 코드가 {code}입니다",
    ),
    "no_command": (
        'there is no test command; set test = "..." at the top of cody.toml',
        '테스트 명령이 없습니다. cody.toml 맨 위에 test = "..."를 적으세요',
    ),
    "tests_passed": ("{n:,} passed", "{n:,}개 통과"),
    "mutation_report": ("the mutation report", "변이 보고서"),
    "mutation_tester": ("the mutation tester", "변이 테스트 도구"),
    "opt_out": (
        "{path}:{line} adds `{comment}`",
        "{path}:{line}에 `{comment}` 주석이 추가되었습니다",
    ),
    "stryker_tests_fail": (
        "the tests fail once Stryker has marked the source; leave out those that check its "
        "text, types or coverage, with commandRunner.command in stryker.conf.json",
        "Stryker가 소스에 표시를 넣자 테스트가 실패합니다. stryker.conf.json의 "
        "commandRunner.command에서 소스의 텍스트, 타입, 커버리지를 검사하는 부분을 빼세요",
    ),
    "mutmut_unfinished": (
        "mutmut did not run every mutant",
        "mutmut이 모든 뮤턴트를 실행하지는 못했습니다",
    ),
    "mutmut_tests_fail": (
        "the tests fail under mutmut, which runs plain pytest; give it their options, or "
        "deselect the test, with pytest_add_cli_args under [tool.mutmut]",
        "mutmut은 옵션 없이 pytest를 실행하는데, 거기서 테스트가 실패합니다. [tool.mutmut]의 "
        "pytest_add_cli_args로 옵션을 주거나 해당 테스트를 제외하세요",
    ),
    "mutmut_config": ("mutmut's config", "mutmut 설정"),
    "mutmut_report": (
        "the report of mutmut, which must be 3.10 or newer,",
        "mutmut(3.10 이상 필요)의 보고서",
    ),
    "imported_as_src": (
        "mutmut cannot test code that is imported as `src.…`; import it without `src.`, and "
        'set pythonpath = ["src"] for pytest',
        "mutmut은 `src.…`로 임포트하는 코드를 테스트할 수 없습니다. `src.` 없이 임포트하고 "
        'pytest에 pythonpath = ["src"]를 설정하세요',
    ),
    "two_modules": (
        "mutmut cannot test two modules named {name}; add one to gauntlet.exclude",
        "mutmut은 이름이 {name}인 모듈 둘을 함께 테스트할 수 없습니다. 하나를 "
        "gauntlet.exclude에 넣으세요",
    ),
    "two_scopes": (
        "--all and --base are two scopes. Pass one of them.",
        "--all과 --base는 서로 다른 범위입니다. 하나만 지정하세요.",
    ),
    "self_test_alone": (
        "--self-test makes its own changes and reports. Pass it alone.",
        "--self-test는 변경과 보고서를 스스로 만듭니다. 단독으로 지정하세요.",
    ),
    "no_table": (
        "There is no [gauntlet] table in {place}. `cody init` proposes one.",
        "{place}에 [gauntlet] 테이블이 없습니다. `cody init`으로 제안받을 수 있습니다.",
    ),
    "table_left_out": (
        "There is no [gauntlet] table in {place}. Add one: `cody docs gauntlet` shows how.",
        "{place}에 [gauntlet] 테이블이 없습니다. `cody docs gauntlet`을 보고 추가하세요.",
    ),
    "untrusted": (
        "The gauntlet runs commands from {file}, which is new or has changed. Read it, then "
        "run `cody trust`.",
        "건틀릿은 {file}의 명령을 실행하는데, 이 파일이 새로 생겼거나 바뀌었습니다. 읽어 본 "
        "뒤 `cody trust`를 실행하세요.",
    ),
    "nothing_differs": (
        "nothing differs from {ref}; --base REF or --all judges more",
        "{ref}와(과) 다른 것이 없습니다. 더 판정하려면 --base REF나 --all을 쓰세요",
    ),
    "no_such_focus": (
        "There is no {focus}. Write a file's path from the project's root, a colon and a "
        "function's name.",
        "{focus}을(를) 찾을 수 없습니다. 프로젝트 루트 기준의 파일 경로, 콜론, 함수 이름 "
        "순으로 적으세요.",
    ),
}
