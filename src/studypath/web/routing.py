"""Routes that say who may call them. The application takes no other sort."""

from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel

from studypath.platform.errors import TooMany
from studypath.platform.identity import Identity
from studypath.web import sessions
from studypath.web.access import Access, admit
from studypath.web.site import Site

API = "/api/v1"
BODY_BYTES = 4 * 2**20

_Endpoint = TypeVar("_Endpoint", bound=Callable[..., Any])
Service = Callable[[Site], AbstractContextManager[object]]


class Problem(BaseModel):
    error: str


_PAGE: dict[str, Any] = {"include_in_schema": False, "response_class": HTMLResponse, "response_model": None}
_REFUSALS = {"4XX": {"model": Problem, "description": "A refusal, with its cause."}}


@dataclass(frozen=True, eq=False)
class Declaration:
    method: str
    path: str
    endpoint: Callable[..., Any]
    access: Access
    upload: bool
    cross_site: bool
    options: dict[str, Any]


class GuardedRoute(APIRoute):
    declared: Declaration

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            await guard(request, self.declared)
            return await handle(request)

        return guarded


async def guard(request: Request, declared: Declaration) -> None:
    who = request.scope["caller"] = None if declared.cross_site else sessions.identify(request)
    _count(request, who)
    if who and who.role == "teacher" and "learner" in request.query_params:
        # This check needs the model, which may have to be loaded.
        await run_in_threadpool(admit, request, who, declared.access)
    else:
        admit(request, who, declared.access)
    if declared.method == "GET" or declared.cross_site or (who and who.key):
        return
    if declared.access is Access.PUBLIC:
        sessions.require_own_origin(request)
    else:
        await sessions.require_csrf_token(request)


def _count(request: Request, who: Identity | None) -> None:
    site = sessions.site_of(request)
    if who and who.key:
        wait = site.key_requests.take(who.key)
    else:
        # A guest has no account, and counts by their session.
        caller = (who.account or sessions.session_token(request)) if who else sessions.address_of(request)
        wait = site.browser_requests.take(caller)
    if wait:
        raise TooMany("Too many requests. Wait a moment, and try again.", wait)


class Router:
    """A group of pages, or with `api`, the section of /api/v1 that has that title."""

    def __init__(self, api: str | None = None) -> None:
        self.section = api
        self.declared: list[Declaration] = []
        self.services: list[Service] = []
        """Each is entered when the server starts, and left when it stops."""

    def route(
        self, method: str, path: str, access: Access, *, upload: bool = False, cross_site: bool = False, **options: Any
    ) -> Callable[[_Endpoint], _Endpoint]:
        """An `upload` may have a large body. A `cross_site` route is public, and checks its requests for itself."""
        if not isinstance(access, Access) or (cross_site and access is not Access.PUBLIC):
            raise TypeError(f"{method} {path} must say who may call it.")

        def declare(endpoint: _Endpoint) -> _Endpoint:
            whole = API + path if self.section else path
            self.declared.append(Declaration(method, whole, endpoint, access, upload, cross_site, options))
            return endpoint

        return declare

    def get(self, path: str, access: Access, **options: Any) -> Callable[[_Endpoint], _Endpoint]:
        return self.route("GET", path, access, **options)

    def post(self, path: str, access: Access, **options: Any) -> Callable[[_Endpoint], _Endpoint]:
        return self.route("POST", path, access, **options)

    def put(self, path: str, access: Access, **options: Any) -> Callable[[_Endpoint], _Endpoint]:
        return self.route("PUT", path, access, **options)

    def patch(self, path: str, access: Access, **options: Any) -> Callable[[_Endpoint], _Endpoint]:
        return self.route("PATCH", path, access, **options)

    def delete(self, path: str, access: Access, **options: Any) -> Callable[[_Endpoint], _Endpoint]:
        return self.route("DELETE", path, access, **options)

    def install(self, app: FastAPI, site: Site) -> None:
        for declared in self.declared:
            body_bytes = site.options.upload_bytes if declared.upload else BODY_BYTES
            app.router.routes.append(_built(declared, self.section, body_bytes))


@cache
def _built(declared: Declaration, section: str | None, body_bytes: int) -> GuardedRoute:
    """A route is slow to build and holds nothing of its site, so applications share it."""
    options: dict[str, Any] = {"max_body_size": body_bytes} | ({"tags": [section]} if section else _PAGE)
    options |= declared.options | {"responses": _REFUSALS | declared.options.get("responses", {})}
    route = GuardedRoute(declared.path, declared.endpoint, methods=[declared.method], **options)
    route.declared = declared
    return route
