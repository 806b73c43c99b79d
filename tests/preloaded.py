"""What the process behind `forking.py` imports, once."""

import gc
import importlib
import pkgutil

import coverage

from cody.base.config.project import ProjectSettings
from cody.base.config.user import Settings
from cody.base.store.records import Run
from cody.cli import verbs

for name in ("tests.forking", "cody.cli.main", "cody.runs.flow", "cody.landing.land", "httpx"):
    importlib.import_module(name)
for verb in pkgutil.iter_modules(verbs.__path__, f"{verbs.__name__}."):
    importlib.import_module(verb.name)
for model in (Settings, ProjectSettings, Run):
    model.model_rebuild()
if measuring := coverage.Coverage.current():
    measuring.save()  # or each fork would save the imports again
gc.freeze()
