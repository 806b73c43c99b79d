import ast
import copy
import pkgutil
import re
import string

import pytest

from cody.base import messages
from cody.base.core.errors import CodyError
from cody.base.messages import area, from_json, joined, localized, msg, to_json
from cody.base.store.records import Run
from tests.support import KEY, ROOT

AREAS = [module.name for module in pkgutil.iter_modules(messages.__path__)]
CATALOGUE = {f"{name}.{key}": pair for name in AREAS for key, pair in area(name).items()}
SOURCE = [path for path in (ROOT / "lib").rglob("*.py") if path.parent.name != "messages"]


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def calls():
    """Each `msg` call with a literal key: where it is, the key, and its fields if all are named."""
    for path in SOURCE:
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "msg"
            if is_call and isinstance(node.args[0], ast.Constant):
                names = {keyword.arg for keyword in node.keywords}
                yield f"{path.name}:{node.lineno}", node.args[0].value, names


def test_both_languages_have_every_key_with_the_same_fields():
    for key, (english, korean) in CATALOGUE.items():
        assert english and korean, key
        assert fields(english) == fields(korean), key
        assert not re.search("[가-힣]", english), key


def test_every_call_names_a_message_and_gives_its_fields():
    for place, key, names in calls():
        assert key in CATALOGUE, place
        assert None in names or names == fields(CATALOGUE[key][0]), place


def test_every_reason_of_a_proof_has_its_words():
    codes = {
        it
        for path in SOURCE
        for it in re.findall(r'\breason\(\s*"([\w-]+)"', path.read_text("utf-8"))
    }
    assert codes and {f"proof.{code.replace('-', '_')}" for code in codes} <= CATALOGUE.keys()


def test_a_message_is_english_until_it_is_localized():
    message = msg("records.no_such_run", name="abc")
    assert message == "There is no run 'abc'. `cody runs` lists them."
    for carried in (str(CodyError(message)), copy.deepcopy(message), joined(" ", ["", message])):
        assert localized(carried, "ko").startswith("'abc' 실행이 없습니다.")
    assert localized("a worker's {text}", "ko") == "a worker's {text}"


def test_a_stored_message_is_masked_and_can_still_be_localized():
    run = Run.from_fields(
        id="a", warnings=[joined("; ", [msg("records.no_such_run", name=KEY), "plain"])]
    )
    stored = run.dump()
    assert KEY not in stored
    (warning,) = Run.load(stored).progress.warnings
    assert re.fullmatch("'.*' 실행이 없습니다.*; plain", localized(warning, "ko"))


@pytest.mark.parametrize("key", ["gone.name", "records.gone", "records.ambiguous"])
def test_a_stored_message_that_the_catalogue_no_longer_fits_keeps_its_english(key):
    stored = to_json(msg("records.no_run_yet")) | {"key": key}
    assert from_json(stored) == msg("records.no_run_yet")


# What takes text for a person, and the files whose text is for programs or for a model.
FOR_PEOPLE = {"say", "warn", "row", "Row", "Outcome", "Finding", "confirm", "CodyError"}
FOR_PEOPLE |= {"click.prompt", "click.confirm", "leg.note", "self.leg.note", "run.warn", "print"}
FOR_PROGRAMS = (
    "testing/",
    "core/fastjson",
    "core/faults",
    "confine/gateway",
    "confine/inside",
    "meter/input_bound",
)
FOR_PROGRAMS += ("cody/__init__", "cody_ask", "hooks/marketplace", "workers/limits", "workers/hook")


def bypasses(source):
    """The literal prose that a source raises, or hands to a function that shows it."""
    for node in ast.walk(ast.parse(source)):
        call = node.exc if isinstance(node, ast.Raise) else node
        if isinstance(call, ast.Call):
            name = ast.unparse(call.func)
            if (call is not node and name != "TypeError") or name in FOR_PEOPLE:
                texts = (it for word in call.args for it in ast.walk(word))
                literals = (str(it.value) for it in texts if isinstance(it, ast.Constant))
                yield from (it for it in literals if re.search(r"\b(?!cody )[A-Za-z]+ [a-z]+", it))


def test_no_message_bypasses_the_catalogue():
    planted = 'say(style(f"{n} runs are left"))\nraise Refused("Not now")\nsay("cody queue")'
    assert sorted(bypasses(planted)) == [" runs are left", "Not now"]
    for_people = [it for it in SOURCE if not any(name in it.as_posix() for name in FOR_PROGRAMS)]
    assert [(it.name, text) for it in for_people for text in bypasses(it.read_bytes())] == []
