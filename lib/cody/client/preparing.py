"""The client's method for running `setup` on a patch."""

from __future__ import annotations

from cody.client.base import ClientBase
from cody.report.run_view import RunView, view_of


class PreparingMethods(ClientBase):
    def prepare(self, run_id: str, *, patch_hash: str, setup: str | None = None) -> RunView:
        """Run `setup`, with the network, on the patch with this hash, and test it again."""
        from cody.landing.prepare import prepare_run

        with self._changing(run_id) as (services, run):
            return view_of(prepare_run(services, run.id, patch_hash, setup))
