"""Rules on lines with options and runners, and paths that a line names without writing them."""

import pytest

from benchmarks import command_lines
from cody.base.core.errors import CodyError
from tests.guards.project import Project
from tests.guards.test_shell import decision

RULES = """
for words in ["git push", "terraform destroy", "aws s3 rm", "docker compose down", "tool drop"]:
    prefix_rule(words.split(" "), "forbidden")
prefix_rule(["vercel"], "forbidden")
prefix_rule(["tool", "ask"], "prompt")
"""


@pytest.mark.parametrize("label", ["forbidden", "harmless"])
def test_the_labelled_lines_that_are_not_held_out(label):
    assert len(command_lines.lines(label, held_out=False)) > 100
    assert command_lines.misjudged(label, held_out=False) == []


@pytest.mark.parametrize(
    ("expected", "lines"),
    [
        (
            "forbidden",
            """terraform -chdir=infra destroy
            aws --profile live s3 rm s3://a
            aws s3 --quiet rm s3://a
            docker compose -f dev.yml down
            docker compose -p shop --verbose down -v
            tool -x ./place drop
            tool --some-context prod drop it
            tool --verbose 2 drop
            tool --odd drop
            tool -j4 A=1 +nightly drop it
            uvx --odd tool@1.2 drop
            uv run --python 3.12 --odd 7 tool drop
            pipx run 'tool[all]>=2' drop
            python -m poetry run tool drop
            npx pnpm@9 dlx @acme/tool@next drop
            npx @tool/cli drop
            npm exec -c 'ls && tool drop'
            pnpm exec sh -c 'tool drop'
            yarn workspaces foreach --parallel run tool drop
            nvm exec 20 vercel
            gem exec tool:2.1 drop
            ruby -S tool drop
            cargo run -q --bin tool -- drop
            go run ./cmd/tool drop
            doppler run -p shop -- tool drop""",
        ),
        (
            "prompt",
            """tool -n prod drop
            tool --odd drop list
            tool -x ./place ask
            uv run --odd thing tool drop
            uv run --managed-python tool drop
            tool --skip-tags db drop
            docker exec -it db tool drop
            uv run --odd thing sh -c 'git push'""",
        ),
        (
            None,
            """git commit -m push
            git stash push
            git -p log push
            tool --verbose list drop
            tool --name=drop list
            tool list --odd drop
            uv run --with vercel pytest
            npx --yes cowsay vercel
            npm run vercel
            node --test test/vercel
            yarn deploy:vercel
            pnpm add vercel
            cargo install tool drop
            git log -- vercel""",
        ),
    ],
)
def test_sure_readings_decide_and_doubtful_ones_ask(expected, lines):
    decided = {line.strip(): decision(line, RULES) for line in lines.splitlines()}
    assert {line: found for line, found in decided.items() if found != expected} == {}


def test_in_powershell_too():
    lines = ["Terraform.exe -chdir=infra Destroy", "pnpm.cmd vercel", "yarn start"]
    assert [decision(line, RULES, True) for line in lines] == ["forbidden", "forbidden", None]


def test_allow_sees_through_no_option_and_no_runner():
    rules = 'prefix_rule(["tool", "list"])\nprefix_rule([["yarn", "cargo", "uv"]])'
    allowed = ["tool list -v", "yarn build", "cargo clippy", "uv run tool list"]
    others = ["tool -v list", "npx tool list", "pnpm tool list", "tool@1 list", "uv run rm f"]
    others += ["uv run --odd rm tool list", "uv run --managed-python rm tool list"]
    assert [line for line in allowed + others if decision(line, rules) == "allow"] == allowed


def test_a_line_with_too_many_readings_is_refused():
    with pytest.raises(CodyError, match="Split it up"):
        decision("npx --odd " * 30 + "ls", RULES)
    assert decision("tool " + "--odd word " * 5000 + "drop", RULES) == "prompt"


def test_a_path_is_written_only_where_the_line_shows_it(user):
    writing = [
        "python -m black migrations",
        "yq -i .a=1 migrations/001.sql",
        "tool --out-dir=migrations",
        "tar -cf migrations/all.tar src",
        "unzip a.zip -d migrations",
        "zip migrations/a.zip src",
        "chmod -R 600 migrations",
        "yarn prettier --write migrations",
        "node -e \"fs.writeFileSync('migrations/001.sql', '')\"",
        "awk -i inplace 1 migrations/001.sql",
        "git stash push migrations",
        "unknown cody.toml",
    ]
    naming = [
        "ruff check --fix . --exclude migrations --extend-exclude=.cody",
        "ruff format --check migrations",
        "eslint --fix --config migrations/001.sql src",
        "generator -i migrations/001.sql -o out",
        "tar -C migrations -cf all.tar .",
        "python -c \"print(open('migrations/001.sql').read())\"",
        "git merge migrations",
        "git clean -fd -e migrations",
    ]
    assert Project(user).denied(writing + naming) == writing
