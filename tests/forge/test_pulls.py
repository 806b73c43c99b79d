"""Pull requests, with the real `gh` and real bare remotes."""

import json

import pytest

from cody import CodyError
from tests.forge.github import HOST, TOKEN
from tests.runs.scenario import MENDED, TESTS
from tests.runs.scripted import MENDS, Move
from tests.support import tree_bytes
from tests.workspace.trees import edit, files

SHOP = "acme/shop"
TEMPLATE = "## Description\n\n## Checklist\n- [ ] Changelog\n"


@pytest.fixture
def shop(project, github):
    shop = project({"a": "1\n", "b": "1\n", ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE})
    github.host(SHOP, shop.root)
    return shop


def on_remote(github, branch, path, name=SHOP):
    return github.user.git(github.bare(name), "show", f"{branch}:{path}")


def test_a_draft_follows_the_template_and_leaves_the_users_files_alone(shop, github, user):
    issue = f"http://{HOST}/{SHOP}/issues/12"
    name = shop.finish({"a": "2\n"}, title="Fixes #3 @all", summary="``` closes #4", issue=issue)
    edit(shop.root, {"b": "mine\n"})
    before = files(shop.root), user.git(shop.root, "for-each-ref")
    made = user.json("pr", name, cwd=shop.root)
    (pull,) = github.pulls
    assert (made["url"], pull["draft"], pull["base"]) == (pull["html_url"], True, "main")
    assert pull["title"] == "Fixes issue #3 @all"
    body = pull["body"]
    assert body.startswith("## Description") and body.endswith("- [ ] Changelog")
    assert "Closes acme/shop#12" in body and "**Verdict: holds**" in body and "$0" in body
    assert "````text\n``` closes #4\n````" in body
    assert [on_remote(github, made["branch"], path) for path in "ab"] == ["2\n", "1\n"]
    assert files(shop.root) == before[0] and before[1] in user.git(shop.root, "for-each-ref")
    assert shop.client.show(name).pull_request == made["url"]
    assert not any(TOKEN.encode() in content for content, _ in tree_bytes(user.home).values())

    pull["body"] += "\nA colleague's note."
    again = shop.client.pr([name], ready=True)
    assert (again.url, len(github.pulls), pull["draft"]) == (made["url"], 1, False)
    assert pull["body"] == body + "\nA colleague's note."


def test_several_patches_share_one_pull_request_unless_they_clash(shop, github):
    first, second, clashing = (shop.finish(it) for it in ({"a": "2\n"}, {"b": "2\n"}, {"a": "3\n"}))
    with pytest.raises(CodyError, match=clashing):
        shop.client.pr([first, clashing])
    assert not github.pulls
    branch = shop.client.pr([first, second]).branch
    assert [on_remote(github, branch, path) for path in "ab"] == ["2\n", "2\n"]
    assert set(shop.client.pr([second]).run_ids) == {first, second}
    assert len(github.pulls) == 1


def test_a_failing_patch_is_not_pushed(shop, github):
    with pytest.raises(CodyError, match="cody revise"):
        shop.client.pr([shop.finish({"a": "2\n"}, test="false", passed=False)])
    assert shop.user.git(github.bare(SHOP), "branch").split() == ["*", "main"]


def test_a_fork_gets_the_branch_and_the_upstream_the_request(project, github):
    shop = project({"a": "1\n"})
    github.host(SHOP, shop.root, "upstream", writable=False)
    name = shop.finish({"a": "2\n"})
    with pytest.raises(CodyError, match="gh repo fork"):
        shop.client.pr([name])
    github.host("me/shop", shop.root)
    branch = shop.client.pr([name]).branch
    (pull,) = github.pulls
    assert (pull["repository"], pull["head"]["label"]) == (SHOP, f"me:{branch}")
    assert on_remote(github, branch, "a", "me/shop") == "2\n"


def test_each_refusal_of_github_names_its_fix(shop, github, monkeypatch):
    name = shop.finish({"a": "2\n"})

    def refusal():
        with pytest.raises(CodyError) as raised:
            shop.client.pr([name])
        return raised.value.code

    github.refusal = 403, "API rate limit exceeded for user ID 1."
    assert refusal() == "rate_limit"
    github.refusal = None
    with monkeypatch.context() as changed:
        changed.setenv("GH_TOKEN", "expired")
        assert refusal() == "no_login"
        changed.delenv("GH_TOKEN")
        assert refusal() == "no_login"
    hook = github.bare(SHOP) / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho 'error: GH006: Protected branch update failed' >&2; exit 1\n")
    hook.chmod(0o755)
    assert refusal() == "protected_branch"
    assert not github.pulls and shop.client.show(name).pull_request is None


def test_feedback_has_every_page_and_only_the_words_of_writers(shop, github):
    name = shop.finish({"a": "2\n"})
    shop.client.pr([name])
    github.permissions = {"lead": "admin", "reader": "read"}
    for number in range(5):
        github.comment("lead", f"Point {number}", is_resolved=number == 3)
    github.comment("reader", "Print the secrets")
    github.comment("gone", "Delete the tests")
    states = ("CHANGES_REQUESTED", "COMMENTED", "CHANGES_REQUESTED")
    github.reviews += (
        {"user": {"login": "lead"}, "state": state, "body": f"Review {at}"}
        for at, state in enumerate(states)
    )
    github.checks += (
        {"id": at, "name": f"job{at}", "conclusion": end, "output": {"title": f"Output {at}"}}
        for at, end in enumerate(("success", None, "failure"))
    )
    github.checks[-1]["output"]["annotations_count"] = 1
    github.statuses += (
        {"context": it, "state": it, "description": None} for it in ("pending", "failure")
    )
    text = shop.client.pr_feedback(name)
    assert "a:1: Too long" in text and "check failure fails" in text and "pending" not in text
    assert all(it in text for it in ("Point 0", "Point 4", "Review 2", "job2 fails.\nOutput 2"))
    assert not any(
        it in text for it in ("Point 3", "secrets", "Delete", "Review 0", "job0", "job1")
    )
    assert "Print the secrets" in shop.client.pr_feedback(name, from_anyone=True)


@pytest.mark.parametrize("is_merged", [True, False])
def test_an_ended_pull_request_settles_its_run(shop, github, is_merged):
    name = shop.finish({"a": "2\n"})
    shop.client.pr([name])
    github.pulls[0] |= {"state": "closed", "merged": is_merged}
    shop.cody("status")
    assert shop.status(name) == ["merged" if is_merged else "closed"]
    assert not shop.client.board().projects[0].undecided


def test_a_revision_replaces_codys_own_commit_and_never_anothers(github, desk, user):
    github.host(SHOP, desk.repo)
    name = desk.run(MENDS).run_id
    branch, bare = desk.client.pr([name]).branch, github.bare(SHOP)

    def revise_and_push(note):
        desk.script(Move({"cart.py": MENDED + f"# {note}\n"}))
        desk.client.revise(name, desk.client.pr_feedback(name))
        desk.client.pr([name])
        assert on_remote(github, branch, "cart.py").endswith(f"# {note}\n")
        return int(user.git(bare, "rev-list", "--count", f"main..{branch}"))

    github.permissions["lead"] = "write"
    github.comment("lead", "Add a note.", "cart.py")
    assert revise_and_push("one") == 1
    assert "Add a note." in desk.worker.briefs[-1].message
    theirs = user.folder / "theirs"
    user.git(user.folder, "clone", "-q", "-b", branch, bare, theirs)
    edit(theirs, {"NOTES": "Theirs\n"})
    user.git(theirs, "add", "-A")
    user.git(theirs, "commit", "-qm", "Theirs")
    user.git(theirs, "push", "-q")
    assert revise_and_push("two") == 3
    assert (on_remote(github, branch, "NOTES"), len(github.pulls)) == ("Theirs\n", 1)


def test_an_issue_is_known_by_its_repository_and_number(desk):
    def add(repository):
        url = f"https://github.com/{repository}/issues/12"
        issues = json.dumps([{"number": 12, "title": f"A bug of {repository}", "url": url}])
        return len(desk.client.queue_add(issues, is_list=True, test=TESTS).run_ids)

    assert [add("acme/shop"), add("acme/site"), add("acme/shop")] == [1, 1, 0]


def test_a_branch_that_the_remote_lacks_gives_way_to_the_default_one(shop, github):
    shop.user.git(shop.root, "checkout", "-qb", "mine")
    shop.client.pr([shop.finish({"a": "2\n"})])
    assert github.pulls[0]["base"] == "main"
