"""What the guard says of a call or a change set."""

MESSAGES = {
    "baseline_unreadable": (
        "The baseline was unreadable, so a change may have gone unnoticed.",
        "기준 기록을 읽을 수 없어서, 알아채지 못한 변경이 있을 수 있습니다.",
    ),
    "changed": ("It changed with no verdict.", "판정 없이 바뀌었습니다."),
    "appeared": ("It appeared with no verdict.", "판정 없이 생겼습니다."),
    "vanished": ("It vanished with no verdict.", "판정 없이 사라졌습니다."),
    "blocked": ("cody blocked this call.", "cody가 이 호출을 막았습니다."),
    "advice": ("cody's advice on this call:", "이 호출에 대한 cody의 권고:"),
    "allowed": ("A cody rule allows it.", "cody 규칙이 허용합니다."),
    "more": ("And {n} more.", "그 밖에 {n}건이 더 있습니다."),
    "left_out": ("cody leaves out a file: {fault}", "cody가 파일 하나를 빼고 적용합니다: {fault}"),
    "too_slow": (
        "Judging took over {seconds} s. Simplify the call or the guards' patterns.",
        "판정에 {seconds}초가 넘게 걸렸습니다. 호출이나 가드의 패턴을 단순하게 하세요.",
    ),
    "mends": ("This edit mends the policy.", "이 편집은 정책을 고칩니다."),
    "still_broken": (
        "After this edit the file would still not load. {error}",
        "이렇게 편집해도 파일을 불러올 수 없습니다. {error}",
    ),
    "until_mended": (
        "{cause} Until the policy loads, only an edit of that file that mends it can pass.",
        "{cause} 정책을 불러올 수 있을 때까지는 그 파일을 고치는 편집만 통과합니다.",
    ),
    "failed": (
        "cody's guard failed, so it blocks every call in this project: {error}\nThe user can run "
        "`cody explain` or `cody docs troubleshooting` in their own terminal.",
        "cody 가드에 오류가 나서 이 프로젝트의 모든 호출을 막습니다: {error}\n사용자가 터미널에서 "
        "`cody explain` 또는 `cody docs troubleshooting`을 실행하면 됩니다.",
    ),
    "lacks_library": (
        "cody's guard cannot load, so it blocks every call in this project: {error}\nThis follows "
        "an upgrade of Python. The user can run install.py again in their own terminal.",
        "cody 가드를 불러올 수 없어 이 프로젝트의 모든 호출을 막습니다: {error}\nPython을 "
        "업그레이드하면 생기는 일입니다. 사용자가 터미널에서 install.py를 다시 실행하면 됩니다.",
    ),
    "changed_by_command": (
        "Protected files have changed: {paths}. If this command changed them, stop and tell the "
        "user.",
        "보호된 파일이 바뀌었습니다: {paths}. 이 명령 때문이라면 멈추고 사용자에게 알리세요.",
    ),
    "type_witness": (
        "If the user wants it all the same, they can type /cody-witness.",
        "그래도 진행하려면 사용자가 /cody-witness를 입력하면 됩니다.",
    ),
    "witness_in_terminal": (
        "The user can make the change, or run `cody guard witness` in their own terminal.",
        "사용자가 직접 바꾸거나, 자기 터미널에서 `cody guard witness`를 실행하면 됩니다.",
    ),
    "policy_file": (
        "This file is part of the policy, which only a person may change.",
        "이 파일은 정책의 일부여서 사람만 바꿀 수 있습니다.",
    ),
    "protected": ("This path is protected.", "보호된 경로입니다."),
    "might_change": (
        "This command might change it; read it with `cat`.",
        "이 명령이 파일을 바꿀 수도 있습니다. 읽으려면 `cat`을 쓰세요.",
    ),
    "unreadable_line": (
        "The rules cannot be applied: {doubt}.",
        "규칙을 적용할 수 없습니다: {doubt}.",
    ),
    "forbidden": ("`{command}` is forbidden.", "`{command}`: 금지된 명령입니다."),
    "prompt": ("`{command}` needs a person's approval.", "`{command}`: 사람의 승인이 필요합니다."),
    "two_readings": (
        "`{command}` may be the forbidden `{pattern}`; the line does not show it for sure. "
        "Options written as `--name=value`, or after the subcommand, leave no doubt.",
        "`{command}`: 금지된 `{pattern}`일 수 있으나 명령줄만으로는 확실하지 않습니다. 옵션을 "
        "`--name=value` 꼴로 쓰거나 하위 명령 뒤에 두면 분명해집니다.",
    ),
    "only_a_person": ("Only a person can be a witness.", "사람만 입회인이 될 수 있습니다."),
    "loosens": (
        "`cody {verb}` can loosen the policy. A person decides.",
        "`cody {verb}` 명령은 정책을 느슨하게 할 수 있어 사람이 결정합니다.",
    ),
    "type_witness_in_codex": (
        "If the user wants it all the same, they can type `cody witness` here, or run `cody guard "
        "witness` in their own terminal.",
        "그래도 진행하려면 사용자가 여기에 `cody witness`를 입력하거나, 자기 터미널에서 `cody "
        "guard witness`를 실행하면 됩니다.",
    ),
    "no_tool": ("The hook's input names no tool.", "훅 입력에 도구 이름이 없습니다."),
    "cut_short": (
        "The input was cut short, so it cannot be judged. Send less at once.",
        "입력이 잘려서 판정할 수 없습니다. 한 번에 더 적게 보내세요.",
    ),
    "unknown_input": (
        "The input of {tool} is not in the form that cody knows.",
        "{tool}의 입력이 cody가 아는 형식이 아닙니다.",
    ),
}
