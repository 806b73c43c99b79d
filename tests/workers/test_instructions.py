"""What a worker is told and given of the user's files: instructions and skills."""

import pytest

from cody.base.config.project import load_project
from cody.base.config.user import load_config
from cody.workers import instructions
from cody.workers.claude import skills
from cody.workers.claude.skills import build_plugin, without_commands
from cody.workers.instructions import load_instructions, sources_of
from tests.support import posix_only, tree_bytes, write_files


def project(user, files, ignored=None, more=""):
    user.configure(more=more)
    root = user.folder / "내 project"
    write_files(root, files | (ignored or {}))
    return sources_of(load_config(user.folders), load_project(root, user.folders), set(files))


def told(sources, started_in=""):
    found = load_instructions(sources, started_in)
    return "\n".join(found.texts.values()), found.warnings


def test_each_kind_of_instruction_arrives_once_and_the_users_own_first(user):
    own = {"CLAUDE.md": "mine @style.md @~/notes.txt", "style.md": "tabs", "rules/a.md": "kind"}
    write_files(user.home, {f".claude/{name}": text for name, text in own.items()})
    write_files(user.home, {"notes.txt": "at home"})
    files = {
        "CLAUDE.md": "root @AGENTS.md",
        "AGENTS.md": "agents @CLAUDE.md",
        ".claude/rules/api/rest.md": "---\npaths: [api/**]\n---\nrest",
        "web/CLAUDE.md": "web @../docs/web.md",
        "docs/web.md": "hooks",
        "docs/NOT-CLAUDE.md": "no",
    }
    found = load_instructions(project(user, files), "")
    assert [text.split()[0] for text in found.texts.values()] == [
        *("mine", "tabs", "at", "kind", "root", "agents", "---", "web", "hooks")
    ]
    assert "The project's web/CLAUDE.md, for work in web/" in found.texts
    assert not found.warnings


@pytest.mark.parametrize(
    ("written", "imports"),
    [
        ("@docs/규칙.md", True),
        ("\ufeff@./docs/규칙.md\r\n", True),
        ("See @docs/규칙.md.", True),
        ("(@docs/규칙.md), and", True),
        ("- **@docs/규칙.md**", True),
        ("@docs/규칙.md를 따르세요", True),
        ("@docs\\규칙.md#naming", True),
        ("@docs/my\\ rules.md", True),
        ("`@docs/규칙.md`", False),
        ("```sh\ncat @docs/규칙.md\n```", False),
        ("<!--\n@docs/규칙.md -->", False),
        ("me@docs/규칙.md, @someone and @docs", False),
        ("@" + "a" * 5_000 + " @a\0b", False),
    ],
)
def test_imports_as_people_write_them(user, written, imports):
    files = {"CLAUDE.md": written, "docs/규칙.md": "imported", "docs/my rules.md": "imported"}
    text, warnings = told(project(user, files))
    assert ("imported" in text, warnings) == (imports, [])


def test_a_project_imports_only_from_itself_and_its_read_folders(user):
    outside = {"else/a.md": "SECRET", "book/a.md": "handbook", "book/.env": "SECRET"}
    write_files(user.folder, outside | {"home 집/.ssh/config": "SECRET"})
    ignored = {".env": "SECRET", ".npmrc": "SECRET", ".git/config": "SECRET", "mine.md": "notes"}
    refused = ["../else/a.md", "../book/.env", "~/.ssh/config", ".env", ".npmrc", ".git/config"]
    files = {"CLAUDE.md": " ".join(f"@{name}" for name in [*refused, "../book/a.md", "mine.md"])}
    more = f"[sandbox]\nread = ['{user.folder / 'book'}', '~']"
    text, warnings = told(project(user, files, ignored, more))
    assert "handbook" in text and "notes" in text and "SECRET" not in text
    assert len(warnings) == len(refused)


def test_the_users_own_imports_open_no_login_and_no_key(user):
    imports = "@settings.json @~/.aws/config @../cody\\ state/secrets.env"
    own = {".claude/CLAUDE.md": imports, ".claude/settings.json": "SECRET", ".aws/config": "SECRET"}
    write_files(user.home, own)
    text, warnings = told(project(user, {"a.py": ""}))
    assert (text, len(warnings)) == (imports, 3)


@posix_only
def test_links_lead_no_further_than_imports(user):
    sources = project(user, {"CLAUDE.md": "@a.md", ".claude/skills/a/SKILL.md": "a"})
    write_files(user.folder, {"else.md": "SECRET"})
    (sources.root / ".claude/rules").mkdir()
    (sources.root / ".claude/skills/b").mkdir()
    for link in (
        "a.md",
        ".claude/rules/a.md",
        ".claude/skills/a/a.md",
        ".claude/skills/b/SKILL.md",
    ):
        (sources.root / link).symlink_to(user.folder / "else.md")
    assert "SECRET" not in told(sources)[0]
    assert len(build_plugin(sources, user.folder / "plugin")) == 1
    assert "SECRET" not in str(tree_bytes(user.folder / "plugin"))


def test_what_does_not_fit_or_is_no_text_is_named(user, monkeypatch):
    monkeypatch.setattr(instructions, "SUBFOLDERS_LIMIT", 5)
    monkeypatch.setattr(instructions, "IMPORTS_END_AT", 100)
    files = {"CLAUDE.md": "@a.png @long.md", "a.png": b"\xff\xd8\xff", "long.md": "x" * 100}
    files |= {f"{folder}/CLAUDE.md": f"all about {folder}" for folder in ("a/b", "c", "d")}
    found = load_instructions(project(user, files), "d")
    assert list(found.texts.values())[1:] == ["all about d", "all about c"]
    assert found.unquoted == ["a/b/CLAUDE.md"]
    assert "a.png is not text" in found.warnings[0] and "long.md" in found.warnings[1]


@pytest.mark.parametrize(
    ("skill", "kept"),
    [
        ("Plain.", "---\n---\nPlain."),
        (
            "---\nname: a\nhooks:\n  Stop: x\ndescription: >\n  b\nmodel: opus\n---\nDo.",
            "---\nname: a\ndescription: >\n  b\n---\nDo.",
        ),
        ('---\n"hooks": {a: b}\nname: a\u2028hooks: c\n---\n', "---\nname: a\n---\n"),
        ("Now: !`date` !!`id`\n```!\nid\n```", "---\n---\nNow: `date` `id`\n```\nid\n```"),
    ],
)
def test_a_skill_keeps_its_words_and_loses_what_would_run(skill, kept):
    assert without_commands(skill) == kept


def test_a_skill_brings_its_files_but_no_secret(user, monkeypatch):
    monkeypatch.setattr(skills, "SKILL_LIMIT", 10)
    files = {"a/skill.md": "a", "a/ref/b.md": "b", "a/.env": "SECRET", "a/ref/SKILL.md": "inner"}
    files |= {"large/SKILL.md": "c", "large/data": "x" * 11}
    sources = project(user, {f".claude/skills/{name}": text for name, text in files.items()})
    (warning,) = build_plugin(sources, user.folder / "plugin")
    assert "the skill large" in warning
    assert set(tree_bytes(user.folder / "plugin/skills")) == {"a/SKILL.md", "a/ref/b.md"}
