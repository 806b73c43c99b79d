"""A project with finished runs. Each is made as a worker leaves it, without starting one."""

import itertools
import os
import time

from cody.app.client.facade import Client
from cody.base.config.user import load_config
from cody.base.store.evidence import Evidence
from cody.base.store.records import Run
from cody.runs.folder import RunFolder
from cody.runs.parents import build_on, start_layers
from cody.runs.plan import copy_options, project_of
from cody.runs.proving import prove_again
from cody.runs.services import Services
from cody.workspace.copy.create import create_workspace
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
        usual = {"root": str(self.root), "status": "ready", "created_at": time.time()}
        run = Run.from_fields(id=name, test=test, **usual | {"finished": True} | fields)
        with Services(load_config(self.user.folders)) as services:
            folder = RunFolder(services.folders, name)
            options = copy_options(services.config, project_of(run, services.config), run.terms)
            build_on(services.runs, run, on)
            parents = start_layers(services, run)
            edit(create_workspace(self.root, folder.path, options, parents).copy, edits)
            folder.task.write_text("A task")
            folder.freeze_patch(run)
            kinds = {"judge": True, "tests": passed} if test else {"judge": True}
            made_up = [
                Evidence(kind=it, patch_hash=run.patch_hash, passed=kinds[it]) for it in kinds
            ]
            run.observe(evidence=run.proof.evidence or made_up)
            if proved:
                with folder.temp() as temp:
                    prove_again(services.config, run, folder.workspace(run), temp)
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
