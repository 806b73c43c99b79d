"""A project with finished runs. Each is made as a worker leaves it, without starting one."""

import itertools
import os
import time

from cody.client import Client
from cody.config.project import load_project
from cody.config.user import load_config
from cody.runs.folder import RunFolder
from cody.runs.parents import build_on, start_layers
from cody.runs.plan import copy_options
from cody.runs.proving import prove_again
from cody.runs.sandbox import Sandbox
from cody.services import Services
from cody.store.evidence import Evidence
from cody.store.records import Run
from cody.workspace.copy import create_workspace
from tests.workspace.trees import edit

_NUMBERS = itertools.count(1)


class Project:
    def __init__(self, user, root):
        self.user, self.root = user, root
        self.client = Client(root, folders=user.folders)

    def finish(self, edits, test=None, on=(), passed=True, name=None, proved=False, **fields):
        """A run whose worker made these edits. Returns its id.

        Its evidence is made up, unless it is to be `proved`.
        """
        name = name or f"{os.getpid() % 0x10000:04x}{next(_NUMBERS):04x}"  # it names a process tree
        run = Run(id=name, root=str(self.root), status="ready", created_at=time.time())
        run = run.model_copy(update={"finished": True, "test_command": test, **fields})
        with Services(load_config(self.user.folders)) as services:
            folder = RunFolder(services.folders, name)
            options = copy_options(services.config, load_project(self.root, services.folders))
            build_on(services, run, on)
            parents = start_layers(services, run)
            edit(create_workspace(self.root, folder.path, options, parents).copy, edits)
            folder.freeze_patch(run)
            kinds = {"judge": True, "tests": passed} if test else {"judge": True}
            run.evidence = run.evidence or [
                Evidence(kind=it, patch_hash=run.patch_hash, passed=kinds[it]) for it in kinds
            ]
            if proved:
                with folder.temp() as temp:
                    sandbox = Sandbox(services.config, folder, folder.workspace(run), temp, run)
                    prove_again(services.config, run, sandbox)
            services.runs.save(run)
        return name

    def prove(self, edits, test=None, **fields):
        """The result of a run whose patch has really been proved."""
        return self.client.show(self.finish(edits, test, proved=True, **fields))

    def status(self, *names):
        return [self.client.show(name).status for name in names]

    def cody(self, *words, **options):
        return self.user.cody(*words, cwd=self.root, **options)

    def landings(self):
        return list((self.user.state / "runs").glob("land-*"))


def reasons(landing):
    return {left.run_id: left.reason for left in landing.left}
