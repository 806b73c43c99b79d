"""Finding a run by its name."""

MESSAGES = {
    "ambiguous": (
        "{name!r} could be {runs}. Type more.",
        "{name!r}에 해당하는 실행이 여럿입니다({runs}). 더 입력하세요.",
    ),
    "no_run_yet": (
        'There is no run yet. Start one with `cody run "a task"`.',
        '아직 실행이 없습니다. `cody run "작업"`으로 시작하세요.',
    ),
    "no_such_run": (
        "There is no run {name!r}. `cody runs` lists them.",
        "{name!r} 실행이 없습니다. 목록은 `cody runs`로 볼 수 있습니다.",
    ),
    "none_here": (
        "This project has no run yet. Start one, or name a run's id from `cody runs`.",
        "이 프로젝트에는 아직 실행이 없습니다. 새로 시작하거나 `cody runs`에서 찾은 ID를 "
        "지정하세요.",
    ),
}
