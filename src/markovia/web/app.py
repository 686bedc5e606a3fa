"""The Starlette app. It opens no file that a request names: all that it serves is in memory."""

import json
from collections.abc import Iterable
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from markovia import GenerationError, MarkoviaError, Model
from markovia.common.privacy import need_consent
from markovia.views.records import as_json
from markovia.views.templating import render
from markovia.web import parameters
from markovia.web.actions import Actions, about

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_HEADERS = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}


def _json(content: object, status: int = 200) -> Response:
    return Response(as_json(content), status, _HEADERS, "application/json")


class _OwnSiteOnly:
    """Refuses requests from other sites' pages, and for other host names (DNS rebinding)."""

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app, self._hosts = app, {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = headers.get("host", "").lower()
            name = host if host.endswith("]") else host.rsplit(":", 1)[0]
            is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            if name not in self._hosts:
                app = _json({"error": "That is not this server's name. See --allow-host."}, 400)
            elif headers.get("origin") not in (None, f"http://{host}", f"https://{host}") or (
                is_foreign and scope["path"] != "/"
            ):
                app = _json({"error": "Other sites may not use this server."}, 403)
        await app(scope, receive, send)


async def _parameters(request: Request) -> dict[str, Any]:
    """Return a POST's JSON body, or else the query parameters. A repeated name gives a list."""
    if request.method != "POST":
        lists = {name: request.query_params.getlist(name) for name in request.query_params}
        return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
    too_large = HTTPException(413, f"A request may have up to {parameters.MOST_BODY:,} bytes.")
    if int(request.headers.get("content-length", 0)) > parameters.MOST_BODY:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > parameters.MOST_BODY:
                raise too_large
        if isinstance(given := json.loads(body or "{}"), dict):
            return given
    except ValueError, RecursionError, ClientDisconnect:
        pass
    raise HTTPException(400, "The body must be a JSON object.")


def create(model: Model, *, allow_private: bool = False, hosts: Iterable[str] = ()) -> Starlette:
    """Make the app for a model. It answers to localhost, and to the names in `hosts`."""
    hosts = list(hosts)
    if hosts:  # others can reach it, and its outputs may borrow from any document
        need_consent(model.is_private, allow_private, "share")
    actions = Actions(model, allow_private)
    limits = {"most_corpus": parameters.MOST_CORPUS, "most_text": parameters.MOST_TEXT}
    is_mix = len(model.parts) > 1
    home = render("playground.html", title="Markovia", about=about(model), is_mix=is_mix, **limits)

    async def playground(_: Request) -> Response:
        return HTMLResponse(home, headers=_HEADERS)

    async def api(request: Request) -> Response:
        if (action := request.path_params["action"]) not in parameters.PARAMETERS:
            raise HTTPException(404, f"The API has: {', '.join(parameters.PARAMETERS)}.")
        try:
            given = parameters.parse(action, await _parameters(request))
            return _json(await run_in_threadpool(actions.answer, action, given))
        except MarkoviaError as error:
            return _json({"error": str(error)}, 422 if isinstance(error, GenerationError) else 400)

    async def refused(_: Request, error: Any) -> Response:
        return _json({"error": error.detail}, error.status_code)

    return Starlette(
        routes=[Route("/", playground), Route("/api/{action}", api, methods=["GET", "POST"])],
        middleware=[Middleware(_OwnSiteOnly, hosts=[*LOOPBACK, *hosts])],
        exception_handlers={HTTPException: refused},
    )
