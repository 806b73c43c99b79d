"""How often the content check would have refused the commits of a repository."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from cody.proof.content import judge_content
from cody.workspace.git.changes import range_changes


def main(root: Path) -> None:
    listing = ["git", "rev-list", "--min-parents=1", "--max-parents=1", "-n500", "HEAD"]
    commits = subprocess.check_output(listing, cwd=root, text=True).split()
    refused = lines = 0
    for commit in commits:
        changes = range_changes(root, f"{commit}~..{commit}")
        lines += sum(len(change.added_lines()) for change in changes)
        findings = [finding for finding in judge_content(changes) if finding.blocking]
        refused += bool(findings)
        for finding in findings:
            print(commit[:7], finding.describe())
    print(f"{refused} of {len(commits)} commits, which add {lines:,} lines, would be refused")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else ".").resolve())
