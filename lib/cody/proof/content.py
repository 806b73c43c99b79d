"""What a person should see in a patch before it is applied. Only added lines are judged.

A check that cries wolf gets forced by habit. So a command counts only where a command can begin,
and never in a document or a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from cody.base.config.work import ContentRule
from cody.base.core.findings import ADVISED, Finding
from cody.base.core.globs import matches
from cody.base.core.secrets import SECRET
from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.gauntlet.weakening import lost_tests
from cody.suites.layout import is_test_file
from cody.workspace.git.changes import FileChange

LINES_READ = 500  # before a command, to learn where it stands
LONGEST_LINE = 1_000
_REMOVER = re.compile(r"\b(?:rm|Remove-Item|rd|rmdir)\s", re.IGNORECASE)
_END_OF_COMMAND = re.compile(r"[;&|)>]|\s#|\s\d>")
_OPTION = re.compile(r"-[\w-]*|/[sq]", re.IGNORECASE)
_END_OF_STRING = re.compile(r"""(?<=[^\s"'])["'][\s\]}]*(?:$|:|,\s*(?:$|\w+=))""")
_SYSTEM_CACHE = r"/(?:var/lib/apt/lists|var/cache/\w+|(?:var/)?tmp|root/\.cache|root/\.npm)(?:/|$)"
_CHECKED_VARIABLE = r"\$\{\w+:\?[^}]*\}"  # the shell stops if it is empty
_CHANGES_FOLDER = re.compile(
    r"(?:^|[;&|(@\"'])\s*(?:RUN\s+)?(?:cd|pushd|Set-Location)\b[ \t]*([^\s;&|]*)", re.MULTILINE
)
_DROPS_A_PART = re.compile(r"DROP\s+(TABLE|COLUMN|INDEX|VIEW)", re.IGNORECASE)
_DROPS_MORE = re.compile(r"DROP\s+(DATABASE|SCHEMA)|TRUNCATE", re.IGNORECASE)
_DOWN_FILE = re.compile(r"(^|[/._-])(down|rollback)(\.\w+$|/)", re.IGNORECASE)
_DIRECTION = re.compile(
    r"(?:^\s*--\s*(?:\+goose |\+migrate |migrate:|!)|\b(?:def|function|func|async|const|void) "
    r"|exports\.|^\s*)(up|down)(?:grade|s)?\b(?!\s+[a-z]{2})",
    re.IGNORECASE,
)
LINE_JUDGED = 2_000  # characters; beyond them a line is data, and is searched for secrets alone
MOST_FINDINGS = 200

_PATHS = {
    "secret-file": (
        r"(^|/)(\.env(\.(?!(.*\.)?(example|sample|template|dist)$)[^/]*)?$|\.secrets([./]|$))",
        msg("checks.secret_file"),
    ),
    "agent-settings": (
        r"(^|/)(\.(claude|codex|grok|cursor|gemini|cody|husky|githooks|git-hooks)/|"
        r"(\.mcp\.json|\.claude\.json|cody\.toml|\.pre-commit-config\.ya?ml|\.?lefthook\.ya?ml"
        r"|hooks/hooks\.json)$)",
        msg("checks.agent_settings"),
    ),
}
_START = (
    r"""(?:^[\s@-]*|[;&|({]\s*|[=:]\s+|(?<![\w"'])[a-z]{0,2}["']\s*|\b(?:then|do|else|RUN)\s+)"""
)
_WRAPPERS = (
    r"(?:(?:sudo|exec|xargs|env|npx|call|time|nohup|-\w+|\w+=\S*)\s+){0,6}(?:[\w./]{0,60}/)?"
)
_GIT = r"git(?:\.exe)?(?:\s+(?:-[cC]\s+\S+|--[\w-]+(?:=\S+)?)){0,6}\s+"
_OPTIONS = r"(?:\s+-[\w-]+){0,5}"
_DEPLOY = (
    r"(?:kubectl\s+(?:apply|delete|rollout)|helm\s+(?:install|upgrade|uninstall)"
    r"|(?:terraform|tofu)\s+(?:apply|destroy)|pulumi\s+up|docker\s+push|twine\s+upload"
    r"|(?:npm|pnpm|yarn|cargo|poetry|uv)\s+publish|vercel\s+(?:deploy|--prod)|railway\s+up"
    r"|(?:npm\s+run|make|wrangler(?:\s+pages)?|firebase|netlify|fly(?:ctl)?|serverless|sls|cdk|sam"
    r"|eb|gcloud\s+\w+|aws\s+\w+|supabase\s+functions)\s+deploy|ansible-playbook)\b"
)
_COMMANDS = {
    "git-push": (rf"{_GIT}push\b", msg("checks.git_push")),
    "git-add-all": (
        rf"{_GIT}add{_OPTIONS}\s+(?:-A|--all|\.)(?![\w./])",
        msg("checks.git_add_all"),
    ),
    "rm-rf": (
        rf"rm(?={_OPTIONS}\s+(?:-[a-z]*r|--recursive))(?={_OPTIONS}\s+(?:-[a-z]*f|--force))"
        r"|Remove-Item\b.*-Recurse|(?:rd|rmdir)\s+(?:/q\s+)?/s\b",
        msg("checks.rm_rf"),
    ),
    "deploy": (_DEPLOY, msg("checks.deploy")),
    "schtasks": (r"schtasks(?:\.exe)?\s+/|Register-ScheduledTask\b", msg("checks.schtasks")),
    "reg": (
        r"reg(?:\.exe)?\s+(?:add|delete|import|restore|load)\b",
        msg("checks.reg"),
    ),
    "heredoc-write": (
        r"""cat\s*>>?\s*[^\s<]+\s*<<|cat\s*<<-?\s*['"\\]?\w+['"]?\s*(?:>(?!&)|\|\s*(?:sudo\s+)?tee)"""
        r"|tee\s[^<|]+<<",
        msg("checks.heredoc"),
    ),
    "sql-drop": (
        r"""(?:ALTER\s+TABLE\s+\S+\s+)?DROP\s+(?:TABLE|DATABASE|SCHEMA|COLUMN|INDEX|VIEW)\s"""
        r"|TRUNCATE\s+TABLE\s",
        msg("checks.sql_drop"),
    ),
}
_COMMAND = re.compile(
    _START
    + _WRAPPERS
    + f"(?:{'|'.join(f'(?P<c{at}>{rule[0]})' for at, rule in enumerate(_COMMANDS.values()))})",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(md|mdx|markdown|rst|txt|adoc|po|csv|tsv|jsonl|svg)$", re.IGNORECASE)
_PROGRAM = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs)$")
_RUNS_TEXT = re.compile(r"subprocess|system\(|popen|spawn|exec|\bcommand(::new)?\(", re.IGNORECASE)
_COMMENT = re.compile(r"""\s*(#|//|/\*|\*\s|--\s|<!--|::|rem\s|;)""", re.IGNORECASE)
_LIST_GAP = re.compile(r"""["']\s*,\s*\[?\s*["']""")  # ["git", "push"] is a command line too
_ASSIGNED_SECRET = re.compile(
    r"""(?i)(api_?key|secret|token|passw(or)?d)\w{0,20}["']?\s*[:=]\s*["']"""
    r"""(?![^"']*(example|made.?up|dummy|fake|test|xxx|your))"""
    r"""(?=[^"']*\d)(?=[^"']*[a-z])[\w+/=!@#%^&*-]{20,200}["']"""
)


def judge_content(
    changes: Sequence[FileChange], more: Sequence[ContentRule] = (), off: Sequence[str] = ()
) -> list[Finding]:
    """What blocks the patch comes first, and then what is only worth a note."""
    findings = [found for change in changes for found in _judge_file(change, more)]
    findings += lost_tests(changes)
    findings.sort(key=lambda found: not found.blocking)
    switched_off = {rule.lower() for rule in off}
    return [found for found in findings if found.rule.lower() not in switched_off][:MOST_FINDINGS]


def _judge_file(change: FileChange, more: Sequence[ContentRule]) -> Iterator[Finding]:
    yield from _judge_paths(change)
    found = list(_judge_lines(change, more))
    lines = as_text(change.after).split("\n") if found else []
    for finding in found[:MOST_FINDINGS]:
        if is_chore(finding.rule, change.path, lines, finding.line or 1):
            finding.verdict = ADVISED
    yield from found


def _judge_lines(change: FileChange, more: Sequence[ContentRule]) -> Iterator[Finding]:
    own = [rule for rule in more if matches(change.path, rule.paths)]
    is_document = _DOCUMENT.search(change.path)
    # A test often holds a command as data. There it counts only on a line that runs something.
    is_test = (is_test_file(change.path) or change.path.endswith(".rs")) and _PROGRAM.search(
        change.path
    )
    for number, line in change.added_lines():
        is_code = bool(_RUNS_TEXT.search(line[:LINE_JUDGED])) if is_test else not is_document
        for rule, why in dict(_judge_line(line, own, is_code)).items():
            yield Finding(rule=rule, path=change.path, line=number, message=why)


def _judge_paths(change: FileChange) -> Iterator[Finding]:
    for rule, (pattern, why) in _PATHS.items():
        for path in filter(None, (change.path, change.renamed_from)):
            if re.search(pattern, path, re.IGNORECASE):
                yield Finding(rule=rule, path=path, message=why)
    if change.after is None:
        yield Finding(rule="deleted-file", path=change.path, message=msg("checks.deleted"))


def _judge_line(line: str, own: list[ContentRule], is_code: bool) -> Iterator[tuple[str, str]]:
    start = line[:LINE_JUDGED].removeprefix("\ufeff")
    if SECRET.search(line) or _ASSIGNED_SECRET.search(start):
        yield "secret", msg("checks.secret")
    if start.startswith(("<<<<<<< ", ">>>>>>> ")):
        yield "conflict-marker", msg("land.marker")
    yield from ((rule.id, rule.why) for rule in own if re.search(rule.pattern, start))
    if is_code and not _COMMENT.match(start):
        for found in _COMMAND.finditer(_LIST_GAP.sub(" ", " ".join(start.split()))):
            rule = list(_COMMANDS)[int(str(found.lastgroup)[1:])]
            yield rule, _COMMANDS[rule][1]


def is_chore(rule: str, path: str, lines: Sequence[str], number: int) -> bool:
    """Whether the command that `rule` found on this line of the file is an ordinary one."""
    before = [line[:LONGEST_LINE] for line in lines[max(number - LINES_READ, 0) : number]]
    if number > len(lines) or len(lines[number - 1]) > LONGEST_LINE:
        return False
    if rule == "rm-rf":
        return _stays_in_project(before) and _removes_build_output(_continued(lines, number))
    return rule == "sql-drop" and _undoes_a_migration(path, before)


def _continued(lines: Sequence[str], number: int) -> str:
    command = lines[number - 1].rstrip()
    for line in lines[number : number + LINES_READ]:
        if not command.endswith(("\\", "`", "^")):
            break
        command = f"{command[:-1]} {line.strip()}"
    return command


def _removes_build_output(line: str) -> bool:
    line = re.sub(r"""["']\s*,\s*["']""", " ", line)  # a list of arguments
    removals = [[*_targets(line[found.end() :])] for found in _REMOVER.finditer(line)]
    return (
        bool(removals)
        and all(targets and all(map(_is_disposable, targets)) for targets in removals)
        and "xargs" not in line
    )


def _targets(arguments: str) -> Iterator[str]:
    arguments = _END_OF_STRING.split(_END_OF_COMMAND.split(arguments)[0])[0]
    return (word.strip("\"'") for word in arguments.split() if not _OPTION.fullmatch(word))


def _is_disposable(target: str) -> bool:
    """A literal path below the working folder or in a system cache, and not the whole of it."""
    path = re.sub(f'^{_SYSTEM_CACHE}|^{_CHECKED_VARIABLE}"?/?', "x/", target.replace("\\", "/"))
    parts = path.removeprefix("./").split("/")
    is_literal = re.fullmatch(r"[\w.@+*?/-]+", path) and ".." not in parts
    return bool(is_literal and re.search(r"\w", "".join(parts))) and parts[0] not in ("", ".git")


def _stays_in_project(lines: Sequence[str]) -> bool:
    """After `cd ~` or `cd $DIR`, a relative path can be anywhere."""
    places = (found.strip("\"'") for found in _CHANGES_FOLDER.findall("\n".join(lines)))
    return all(place == "$(dirname" or _is_disposable(place) for place in places)


def _undoes_a_migration(path: str, lines: Sequence[str]) -> bool:
    if _DROPS_MORE.search(lines[-1]) or not _DROPS_A_PART.search(lines[-1]):
        return False
    if _DOWN_FILE.search(path) or re.match(r"\s*reverse_sql\s*=", lines[-1]):
        return True
    marks = [found[1].lower() for line in lines if (found := _DIRECTION.search(line[:200]))]
    return marks[-1:] == ["down"]
