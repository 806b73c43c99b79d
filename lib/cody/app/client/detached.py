"""The process of a detached supervisor or queue runner.

It gets its order on standard input, with the secrets that came from the environment, and replies
with one line once it has begun.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys

from cody.app.client.supervising import signals_cancel, work_on
from cody.base.config.key import accept_piped
from cody.base.config.user import load_config
from cody.base.core.bugs import as_cody_error
from cody.base.core.paths import Folders
from cody.base.messages import to_json
from cody.runs.orders import FollowUp, QueueOrder, Task, Watcher
from cody.runs.services import Services


def main() -> None:
    config, state, fields, secrets = json.loads(sys.stdin.buffer.readline())
    accept_piped(secrets)
    try:
        with signals_cancel() as stop, Services(load_config(Folders(config, state))) as services:
            if fields["verb"] == "queue":
                from cody.app.client.queue import run_queue

                run_queue(services, QueueOrder(**fields), stop, lambda: _reply(run_id=""))
                _reply(run_id="")  # another runner was quicker
            else:
                order = Task(**fields) if fields["verb"] == "run" else FollowUp(**fields)
                work_on(
                    services, order, Watcher(lambda run: _reply(run_id=run.id), interrupted=stop)
                )
    except Exception as unexpected:
        error = as_cody_error(unexpected)
        details = {**error.details, "code": error.code}
        _reply(error=to_json(str(error)), exit_code=error.exit_code, details=details)


def _reply(**fields: object) -> None:
    with contextlib.suppress(OSError):  # nobody listens after the first line
        os.write(sys.stdout.fileno(), json.dumps(fields).encode() + b"\n")
