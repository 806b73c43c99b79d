import json
import shutil

import pytest

from tests.runs.scenario import text_of
from tests.support import bash, done, posix_only, require, write_files
from tests.workspace.trees import files

pytestmark = posix_only
PASSWORD = "correct-horse-battery"


def with_git_crypt(user, repo, more=()):
    require(shutil.which("git-crypt"), "git-crypt is missing")
    user.run("git-crypt", "init", cwd=repo)
    attributes = "vault/** filter=git-crypt diff=git-crypt\n"
    secrets = {"vault/prod.yml": f"password: {PASSWORD}\n", "vault/test.yml": "password: t\n"}
    write_files(repo, {".gitattributes": attributes, **secrets, **dict(more)})
    user.git(repo, "add", "-A")
    user.git(repo, "commit", "-qm", "Add the vault")
    return repo


def test_what_git_crypt_hides_never_reaches_the_api_and_is_named(scenario):
    notes = {"CLAUDE.md": "@vault/notes.md", "vault/notes.md": PASSWORD}
    repo = with_git_crypt(scenario.user, scenario.repo, notes)
    look = f"cat vault/* '{repo}/vault/prod.yml'; git cat-file --batch-all-objects --batch"
    run = scenario.run(bash(look), done())

    assert not any(PASSWORD in text_of(request) for request in scenario.api.requests)
    assert run["withheld"] == ["vault/notes.md", "vault/prod.yml", "vault/test.yml"]
    assert "vault/prod.yml" in scenario.cody("show").stdout


def test_only_a_trusted_policy_opens_a_file(scenario):
    policy = {"cody.toml": '[copy]\nopen_encrypted = ["vault/test.*"]\n'}
    with_git_crypt(scenario.user, scenario.repo, policy)
    assert scenario.run(done())["withheld"] == ["vault/prod.yml", "vault/test.yml"]
    assert "vault/test.*" in json.dumps(scenario.json("trust", "--yes"))
    run = scenario.run(done(), flags=("--test", "test -f vault/test.yml"))
    assert (run["withheld"], run["tests_passed"]) == (["vault/prod.yml"], True)


def test_a_file_marked_later_is_not_in_the_copys_objects(user, start):
    repo = user.repo({"a": "1"})
    write_files(repo, {"vault/prod.yml": PASSWORD})
    start(repo)
    copy = start(with_git_crypt(user, repo)).copy
    assert PASSWORD not in user.git(copy, "cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize(
    ("driver", "clean", "is_withheld"),
    [
        ("crypt", "cat", True),  # transcrypt's name
        ("mine", "openssl base64", True),
        ("mine", "tr a-z n-za-m", True),  # known only by what it stores
        ("nbstripout", "sed /outputs/d", False),
        ("packed", "gzip -n", False),
        ("lfs", "echo version https://git-lfs.github.com/spec/v1", False),
        ("unconfigured", None, False),
    ],
)
def test_a_filter_is_told_by_its_name_its_program_or_what_it_stores(
    user, start, driver, clean, is_withheld
):
    text = {".gitattributes": f"비밀.txt filter={driver}\n", "비밀.txt": "cells source\noutputs\n"}
    repo = user.repo(text, commit=False)
    if clean:
        user.git(repo, "config", f"filter.{driver}.clean", clean)
    user.git(repo, "add", "-A")
    assert ("비밀.txt" not in files(start(repo).copy)) == is_withheld


def test_a_submodules_encrypted_files_are_withheld(user, start):
    repo = user.repo({"a": "1"})
    with_git_crypt(user, user.repo({}, name=f"{repo.name}/inner"))
    assert start(repo).encrypted == ("inner/vault/prod.yml", "inner/vault/test.yml")


@pytest.mark.parametrize("how", [{"commit": True}, {"branch": "new"}])
def test_a_new_file_in_the_vault_is_stored_encrypted(user, project, how):
    shop = project({"a": "1"})
    with_git_crypt(user, shop.root)
    commit = shop.client.apply(shop.finish({"vault/new.yml": "fresh"}), **how).commit
    assert user.git(shop.root, "cat-file", "blob", f"{commit}:vault/new.yml")[1:9] == "GITCRYPT"
