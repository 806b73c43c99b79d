import ast
import copy
import pkgutil
import re
import string

import pytest

from cody import messages
from cody.core.errors import CodyError
from cody.messages import area, from_json, joined, localized, msg, to_json
from cody.store.records import Run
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


def test_a_message_is_english_until_it_is_localized():
    message = msg("records.no_such_run", name="abc")
    assert message == "There is no run 'abc'. `cody runs` lists them."
    for carried in (str(CodyError(message)), copy.deepcopy(message), joined(" ", ["", message])):
        assert localized(carried, "ko").startswith("'abc' 실행이 없습니다.")
    assert localized("a worker's {text}", "ko") == "a worker's {text}"


def test_a_stored_message_is_masked_and_can_still_be_localized():
    run = Run(id="a", warnings=[joined("; ", [msg("records.no_such_run", name=KEY), "plain"])])
    stored = run.model_dump_json()
    assert KEY not in stored
    (warning,) = Run.model_validate_json(stored).warnings
    assert re.fullmatch("'.*' 실행이 없습니다.*; plain", localized(warning, "ko"))


@pytest.mark.parametrize("key", ["gone.name", "records.gone", "records.ambiguous"])
def test_a_stored_message_that_the_catalogue_no_longer_fits_keeps_its_english(key):
    stored = to_json(msg("records.no_run_yet")) | {"key": key}
    assert from_json(stored) == msg("records.no_run_yet")
