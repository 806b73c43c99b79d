"""The page's routes. Each renders a piece of HTML from what the client returns."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from cody.app.client.facade import Client
from cody.app.report.dashboard import templating
from cody.base.core.bugs import as_cody_error
from cody.base.core.errors import CodyError
from cody.base.core.files import MB, PROMPT_LIMIT
from cody.base.core.money import from_dollars
from cody.base.core.secrets import mask
from cody.base.core.text import one_line
from cody.base.messages import localized, msg
from cody.landing.apply import CheckRefuses
from cody.landing.resolve import DEFAULT_BUDGET_USD
from cody.web.actions import REVIEW_BUDGET_USD, Action, Line, Reply, perform
from cody.web.wording import for_page

_HERE = Path(__file__).parent
_OWN, _SHARED = _HERE / "assets", templating.FOLDER
_SCRIPTS = ("morph", "live", "drafts", "actions", "diffs", "keys")
_ASSETS = {
    "page.css": ("text/css", [_SHARED / "style.css", _SHARED / "diff.css", _OWN / "page.css"]),
    "page.js": ("text/javascript", [_OWN / f"{name}.js" for name in _SCRIPTS]),
    "icon.svg": ("image/svg+xml", [_OWN / "icon.svg"]),
}
PUBLIC = ("/", *(f"/{name}" for name in _ASSETS))
_BODY_LIMIT = 2 * PROMPT_LIMIT  # JSON's escapes make a text longer
_MOST_STEPS = 1_000
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")


class Pages:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._templates = templating.templates(
            client.language,
            client.zone(),
            _HERE / "templates",
            reword=lambda text: for_page(text, self._title_of),
        )
        self._templates.globals |= {
            "w": lambda key, **values: msg(f"web.{key}", **values),
            "title_of": self._title_of,
            "resolve_budget": from_dollars(DEFAULT_BUDGET_USD),
            "review_budget": from_dollars(REVIEW_BUDGET_USD),
        }
        self._progress = ""  # of the landing that is under way
        pieces: dict[str, Callable[[Request], Response]] = {
            "/": self._shell,
            "/version": self._version,
            "/board": self._board,
            "/night": self._night,
            "/credit": self._credit,
            "/lessons": self._lessons,
            "/add": self._add,
            "/runs/{id}": self._run,
            "/runs/{id}/steps": self._steps,
            "/runs/{id}/files": self._files,
            "/runs/{id}/files/{number:int}": self._file,
        }
        self.routes = [
            *(Route(path, self._worded(piece)) for path, piece in pieces.items()),
            *(Route(f"/{name}", _asset) for name in _ASSETS),
            Route("/runs/{id}/read", self._worded(self._note_read), methods=["POST"]),
            Route("/actions", self._act, methods=["POST"]),
        ]

    def _shell(self, request: Request) -> Response:
        credential = request.scope.get("credential", "")
        is_used_up = "token" in request.query_params and not credential
        return self._render("shell", 403 if is_used_up else 200, credential=credential)

    def _version(self, request: Request) -> Response:
        news = {"version": self._client.version(), "progress": mask(localized(self._progress))}
        return Response(json.dumps(news), media_type="application/json")

    def _board(self, request: Request) -> Response:
        return self._render("board", board=self._client.board())

    def _night(self, request: Request) -> Response:
        self._client.follow_pulls()
        return self._render("night", board=self._client.board())

    def _lessons(self, request: Request) -> Response:
        roots = self._client.board().roots
        lists = {root: self._client.lessons(repo=root) for root in roots if Path(root).is_dir()}
        return self._render("lessons", names=roots, lists=lists)

    def _credit(self, request: Request) -> Response:
        return self._render("figures", **self._client.credit_figures())

    def _add(self, request: Request) -> Response:
        return self._render("add", board=self._client.board())

    def _run(self, request: Request) -> Response:
        return self._render("run", page=self._client.run_page(request.path_params["id"]))

    def _steps(self, request: Request) -> Response:
        steps = self._client.log(request.path_params["id"])
        return self._render("steps", steps=steps[-_MOST_STEPS:], left_out=steps[:-_MOST_STEPS])

    def _note_read(self, request: Request) -> Response:
        patch = request.query_params.get("patch")
        self._client.note_read(request.path_params["id"], patch_hash=patch)
        return Response(status_code=204)

    def _files(self, request: Request) -> Response:
        run_id, patch = request.path_params["id"], request.query_params.get("patch")
        since_read = request.query_params.get("since") == "true"
        files = self._client.file_diffs(run_id, patch_hash=patch, since_read=since_read)
        return self._render("files", run_id=run_id, files=files)

    def _file(self, request: Request) -> Response:
        run_id, query = request.path_params["id"], request.query_params
        diff = self._client.file_diff(
            run_id,
            request.path_params["number"],
            patch_hash=query.get("patch"),
            more=[range(int(it[0]), int(it[1])) for it in _RANGE.findall(query.get("more", ""))],
            since_read=query.get("since") == "true",
        )
        return self._render("lines", run_id=run_id, diff=diff)

    async def _act(self, request: Request) -> Response:
        if int(request.headers.get("content-length", _BODY_LIMIT + 1)) > _BODY_LIMIT:
            return self._refusal(msg("runs.bad_prompt", limit=PROMPT_LIMIT // MB), 413)
        try:
            action = Action.model_validate_json(await request.body())
        except ValidationError:
            return self._refusal(msg("web.bad_request"), 400)
        return await run_in_threadpool(self._worded(lambda _: self._perform(action)), request)

    def _perform(self, action: Action) -> Response:
        def on_progress(text: str) -> None:
            self._progress = text

        try:
            return self._render("outcome", outcome=perform(self._client, action, on_progress))
        finally:
            self._progress = ""

    def _worded(self, piece: Callable[[Request], Response]) -> Callable[[Request], Response]:
        """The piece, or else its failure in words."""

        def endpoint(request: Request) -> Response:
            try:
                return piece(request)
            except CheckRefuses as error:
                lines = [Line(finding.describe()) for finding in error.checked.findings]
                return self._render("outcome", 409, outcome=Reply(str(error), "bad", lines))
            except Exception as error:
                return self._refusal(str(as_cody_error(error)), 409)

        return endpoint

    def _title_of(self, run_id: str) -> str:
        try:
            return one_line(self._client.show(run_id).title, 60) or run_id
        except CodyError:
            return run_id

    def _refusal(self, text: str, status: int) -> Response:
        return self._render("outcome", status, outcome=Reply(text, "bad"))

    def _render(self, name: str, status: int = 200, /, **values: Any) -> Response:
        html = self._templates.get_template(f"{name}.html").render(values)
        return HTMLResponse(html.encode(errors="replace"), status)


def _asset(request: Request) -> Response:
    kind, files = _ASSETS[request.url.path.removeprefix("/")]
    return Response(b"\n".join(file.read_bytes() for file in files), media_type=kind)
