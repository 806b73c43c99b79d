import pytest

from cody.hooks.consent import is_covered, loosening
from tests.hooks.host import HEADLESS


def question(host, line, **changes):
    answer = host.call("consent", "pre_tool_use_bash", tool_input={"command": line}, **changes)
    assert answer.get("permissionDecision", "ask") == "ask"
    return answer.get("permissionDecisionReason")


@pytest.mark.parametrize(
    ("arguments", "effect"),
    [
        ("apply last", "files"),
        ("apply --force-check=fine", "force"),
        ("apply --force-check --help", "force"),
        ("apply --help", None),
        ("land --all", "files"),
        ("land ab12 --reviewed", "review"),
        ("ui --no-open", "page"),
        ("trust --yes", "trust"),
        ("ledger anchor 500", "balance"),
        ("ledger export", None),
        ("ledger connect -", "sharing"),
        ("ledger disconnect", "sharing"),
        ("ledger allow kim 500", "cap"),
        ("ledger members", None),
        ("config set credit.floor_usd 0", "settings"),
        ("config get credit", None),
        ("ask --emergency why", "emergency"),
        ("run x --accept-old-failures", "old_failures"),
        ("apply --accept-old-failures", "old_failures"),
        ("clean --older-than-days 3 --yes", "delete"),
        ("clean --older-than-days 3", None),
        ("doctor --live --yes", "live"),
        ("doctor", None),
        ("run x --setup=make", "setup"),
        ("prepare ab12 --patch 0123abcd", "setup_patch"),
        ("run apply", None),
        ("off", None),
    ],
)
def test_what_loosens(arguments, effect):
    assert loosening(arguments.split()) == effect


def test_a_typed_setup_command_covers_no_other():
    typed = ["run", "--emergency", "--setup", "npm ci"]
    assert is_covered(["run", "--setup=npm ci", "--prompt-file", "x"], typed)
    assert not is_covered(["run", "--setup", "npm ci", "--setup", "sh fetch.sh"], typed)
    assert not is_covered(["run", "--setup", "npm ci"], typed[:2])


def test_the_question_does_not_show_a_ledgers_password(host):
    asked = question(host, "cody ledger connect 'postgres://kim:pw@db/x?password=pw'")
    assert "postgres://kim:[masked]@db/x?password=[masked]" in asked


def test_cody_is_found_however_it_is_started(host):
    for line in ("cd x && A=1 /bin/cody apply", "sh -c 'cody apply'", "python3 -m cody apply"):
        assert question(host, line) == "`cody apply` changes your files. Only you can allow that."
    assert question(host, "& cody.exe apply", tool_name="PowerShell")
    assert question(host, "echo cody apply; cody run 'apply the discount'") is None


def test_the_question_is_korean_too(host):
    host.configure("ko")
    assert (
        question(host, "cody trust")
        == "`cody trust`: 이 프로젝트의 명령 실행을 허용합니다. 허용할까요?"
    )


def test_a_typed_command_covers_itself_for_one_turn_and_nothing_more(host):
    assert host.slash("cody-apply", "ab12")["additionalContext"].endswith("\ncody apply ab12")
    assert question(host, "cody apply ab12") is None
    assert question(host, "cody apply ab12", prompt_id="the next turn")
    assert question(host, "cody apply ab12 --force-check because")
    assert question(host, "cody land ab12")
    assert question(host, "cody apply ab12 && cody apply cd34").count("`cody") == 1


def test_a_headless_slash_command_is_no_humans_word(host):
    assert "Only a person" in host.slash("cody-apply", "ab12", env=HEADLESS)["stopReason"]
    host.slash("cody-run", "--emergency fix it", env=HEADLESS)
    assert question(host, "cody apply ab12")
    assert question(host, "cody run --emergency --prompt-file x")
    host.slash("cody-run", "--emergency fix it")
    assert question(host, "cody run --emergency --prompt-file x") is None
    assert question(host, "cody run --emergency --accept-old-failures --prompt-file x")
