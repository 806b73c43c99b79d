from cody.cli.options import complete_run_id
from tests.support import posix_only


@posix_only
def test_bash_completes_commands_and_run_ids(account, user):
    account.open()
    account.record("ab12", status="ready")
    account.record("ab34", status="discarded")
    account.record("cd56")
    script = """eval "$(cody completion bash)"
        for line in "cody que" "cody diff a"; do
            COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
            _cody_completion cody; echo "${COMPREPLY[*]}"
        done"""
    assert user.run("bash", "-c", script).stdout == "questions queue\nab12\n"


def test_run_ids_come_with_their_tasks(account):
    account.open()
    account.record("ab12", title="Mend\x1b it")
    (item,) = complete_run_id(None, None, "AB")
    assert (item.value, item.help) == ("ab12", "applied: Mend\ufffd it")
