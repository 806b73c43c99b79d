"""What the process behind `forking.py` imports, once."""

import gc
import importlib
import pkgutil

import coverage
from pydantic import BaseModel

import cody

# All but the programs of their own, and what only one platform or an extra can import.
APART = ("cody.__main__", "cody.hooks", "cody.testing", "cody.suites.injected", "cody.confine.")
APART += ("cody.web", "cody.base.store.server", "cody.money.credit.shared", "cody.gauntlet.")


def build_models(base):
    for model in base.__subclasses__():
        if model.__module__.startswith("cody."):
            model.model_rebuild()
        build_models(model)


for name in ("tests.forking", "httpx"):
    importlib.import_module(name)
for module in pkgutil.walk_packages(cody.__path__, "cody."):
    if not module.name.startswith(APART):
        importlib.import_module(module.name)
build_models(BaseModel)
if measuring := coverage.Coverage.current():
    measuring.save()  # or each fork would save the imports again
gc.freeze()
