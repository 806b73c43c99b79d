"""The rows of a result that say what `setup` ran, and what the sandbox had open."""

from __future__ import annotations

from cody.core.text import one_line
from cody.messages import joined, msg
from cody.report.views import Row
from cody.store.environment import HASH_SHOWN
from cody.store.records import Run


def environment_rows(run: Run) -> list[Row]:
    texts = {"setup.label": _setup(run), "setup.label_open": _opened(run)}
    return [Row(msg(label), text) for label, text in texts.items() if text]


def _setup(run: Run) -> str:
    environment = run.environment
    command = one_line(environment.setup or "")
    if environment.setup_needed and run.has_patch and run.status not in ("applied", "running"):
        allow = f"cody prepare {run.id} --patch {(run.patch_hash or '')[:HASH_SHOWN]}"
        files = one_line(", ".join(environment.setup_needed))
        return joined("\n", [command, msg("setup.not_on_patch", files=files, command=allow)])
    is_on_patch = command and environment.setup_patch == run.patch_hash
    return msg("setup.on_patch", command=command) if is_on_patch else command


def _opened(run: Run) -> str:
    environment = run.environment
    ports = [str(port) for port in environment.ports]
    kinds = {"ports": ports, "domains": environment.domains, "read": environment.read}
    named = {kind: ", ".join(names) for kind, names in kinds.items() if names}
    return joined("\n", [msg(f"setup.open_{kind}", names=it) for kind, it in named.items()])
