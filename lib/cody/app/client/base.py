"""What all of the client's functions share: the open state, recovery, and finding a run."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cody.app.notify.updates import after_change
from cody.app.report.dashboard_place import dashboard_warning
from cody.base.config.base import to_nano
from cody.base.config.user import load_config
from cody.base.core.bugs import as_cody_error
from cody.base.core.errors import CodyError
from cody.base.core.paths import Folders, user_folders
from cody.base.core.roots import has_policy, is_repository, project_root, repository_root
from cody.base.messages import joined, msg
from cody.base.store.records import Run
from cody.base.store.runs import Wanted
from cody.runs.moved import follow_project
from cody.runs.recovery import recover
from cody.runs.services import Services

if TYPE_CHECKING:
    from typing_extensions import Self

Dollars = float | str


class Connection:
    def __init__(
        self,
        cwd: str | os.PathLike[str] = ".",
        *,
        folders: Folders | None = None,
        on_notice: Callable[[str], None] = lambda text: None,
        offline: bool = False,
    ) -> None:
        """`cwd` is where the user stands. `on_notice` hears of repairs and warnings.

        An `offline` client treats a shared ledger as away, and so never waits for the network.
        """
        self.offline = offline
        self.folders = folders or user_folders()
        self.cwd = cwd
        self.on_notice = on_notice
        self._services: Services | None = None
        self._opening = threading.Lock()
        self.has_told_of_dashboard = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        with self._opening:
            if self._services:
                if not self.has_told_of_dashboard and (
                    warning := dashboard_warning(self._services.config)
                ):
                    self.on_notice(warning)
                self._services.close()
            self._services = None

    @property
    def language(self) -> str:
        """The user's, for `cody.base.messages.localized`."""
        return load_config(self.folders).settings.language

    @contextlib.contextmanager
    def opened(self) -> Iterator[Services]:
        """The services, with the config as it is now and with every crash dealt with."""
        try:
            with self._opening:
                if self._services is None:
                    self._services = Services(load_config(self.folders), offline=self.offline)
                services = self._services
            services.live.config = services.live.config.current()
            if any(Path(self.folders.journals).glob("*.json")):
                self.follow(services)
            for news in recover(services):
                self.on_notice(news)
            services.ledger.catch_up()
            yield services
        except OSError as error:
            raise as_cody_error(error) from None

    @contextlib.contextmanager
    def changing(self, run_id: str, wanted: Wanted = "patch") -> Iterator[tuple[Services, Run]]:
        """The same and a run, for a change that notices and the dashboard should follow."""
        with self.opened() as services:
            yield services, self.find(services, run_id, wanted)
            after_change(services)

    @contextlib.contextmanager
    def turn(self, root: str, *, changes: bool = True) -> Iterator[None]:
        """Wait until no other command changes the repository, and keep the others waiting."""
        from cody.workspace.apply.turns import turn_to_change

        if not (changes and root):
            yield
            return
        locks = Path(self.folders.state, "turns")
        # Opened again, since the command before this one may have been killed halfway.
        with turn_to_change(Path(root), locks, self.on_notice), self.opened():
            yield

    def path(self, path: str | os.PathLike[str]) -> str:
        return os.path.abspath(os.path.join(self.cwd, os.path.expanduser(path)))

    def project(self) -> str:
        return project_root(self.cwd)

    def find(self, services: Services, run_id: str, wanted: Wanted = "any") -> Run:
        if run_id.strip().lower() != "last":
            found = services.runs.find(run_id).id
            self.follow(services, None if wanted == "any" else found)
            return services.runs.find(found)
        self.follow(services)
        project = self.own_project(services)
        if run := services.runs.last(project, wanted):
            return run
        if wanted == "applied":
            return self.find(services, run_id, "patch")  # whose state says why it cannot be undone
        if project and services.runs.last(None, wanted):
            raise CodyError(msg("records.none_here"), code="no_such_run")
        raise CodyError(msg("records.no_run_yet"), code="no_such_run")

    def follow(self, services: Services, named: str | None = None) -> None:
        for here in filter(None, dict.fromkeys([self.project(), repository_root(self.cwd)])):
            for news in follow_project(services, here, named):
                self.on_notice(news)

    def own_project(self, services: Services) -> str | None:
        """The project that the user stands in. A folder without git is one if a run works on it."""
        root = self.project()
        if has_policy(root) or is_repository(root):
            return root
        above = (str(folder) for folder in (Path(root), *Path(root).parents))
        return next(filter(services.runs.works_on, above), None)


def nano(amount: Dollars, *, may_be_zero: bool = False) -> int:
    """Dollars as nano-dollars."""
    try:
        value = to_nano(amount)
    except ValueError as error:
        raise CodyError(joined("", [str(error), "."]), wrong_call=True) from None
    if not value and not may_be_zero:
        raise CodyError(msg("runs.zero_budget"), wrong_call=True)
    return value
