"""A project's lessons."""

MESSAGES = {
    "too_long": (
        "A lesson may have {most:,} characters. Shorten it.",
        "교훈은 {most:,}자까지 쓸 수 있습니다. 줄여 주세요.",
    ),
    "full": (
        "A project's lessons may have {most:,} characters in all. Remove one, or shorten them in "
        "{file}.",
        "프로젝트의 교훈은 모두 합쳐 {most:,}자까지입니다. 하나를 지우거나 {file}에서 줄이세요.",
    ),
    "no_such": (
        "There is no lesson {number}. `cody lessons` lists them.",
        "{number}번 교훈이 없습니다. `cody lessons`로 목록을 보세요.",
    ),
    "none": (
        'This project has no lessons. Add one with `cody lessons add "TEXT"`.',
        '이 프로젝트에는 교훈이 없습니다. `cody lessons add "내용"`으로 추가하세요.',
    ),
    "where": (
        "Every worker and reviewer gets these. You can edit them in {file}",
        "모든 워커와 리뷰어가 이 교훈을 받습니다. {file}에서 고칠 수 있습니다",
    ),
    "cut": (
        "The oldest {n:lesson was|lessons were} left out for lack of room. Shorten them in {file}.",
        "자리가 모자라 오래된 교훈 {n}개를 뺐습니다. {file}에서 줄이세요.",
    ),
}
