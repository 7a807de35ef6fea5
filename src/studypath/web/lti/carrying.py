"""Carries a launch's session from request to request, with or without cookies.

Every address of a session begins with /lti/s/HANDLE, so two tabs never mix. The handle is no secret. A request also
needs one of three proofs: the cookie for that path; the page's CSRF token, which scripts and forms send anyway; or,
for following a link without cookies, a pass that works once.
"""

import hmac
import re

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from studypath.errors import Unavailable
from studypath.platform.lti.passes import Passes
from studypath.platform.lti.sessions import Session, Sessions
from studypath.platform.secrets import digest
from studypath.web.errors import refusal, unavailable
from studypath.web.headers import content_policy
from studypath.web.rendering import is_partial, render
from studypath.web.routing import API, BODY_BYTES
from studypath.web.sessions import CSRF_FIELD, CSRF_HEADER, csrf_token
from studypath.web.site import Site

COOKIE = "studypath-launch"
ENDED = "This visit has ended, or was begun in another browser or tab."

_ADDRESS = re.compile(r"/lti/s/([\w-]+)(?:\.([0-9]{1,12}\.[\w-]+)\.(\w+))?(/.*)", re.ASCII | re.DOTALL)
_FIELD = re.compile(rf'\b{CSRF_FIELD}(?:=|"\r\n\r\n)([0-9a-f]{{64}})'.encode())
_MEDIA = {f"{API}/lesson/{part}" for part in ("file", "captions", "picture")}
"""A player can send no proof but a cookie. Without cookies, the handle alone opens these. They are not personal."""


def prefix_of(session: Session) -> str:
    return f"/lti/s/{session.handle}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(digest(given), digest(expected))


class LaunchedSessions:
    """It also lets platforms frame the pages under /lti/, and no others."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._sessions = app, Sessions(site.store.database)
        self._passes = Passes(site.store.folder)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = scope.get("root_path", "")
        if not (path := scope.get("path", "").removeprefix(root)).startswith("/lti/"):
            await self._app(scope, receive, send)
            return

        async def framed(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._allow_frames(scope, MutableHeaders(scope=message))
            await send(message)

        app = self._app
        if found := _ADDRESS.fullmatch(path):
            handle, stamp, seal, path = found.groups()
            scope["root_path"] = f"{root}/lti/s/{handle}"
            scope["path"] = scope["root_path"] + ("/lti/sign-out" if path == "/sign-out" else path)
            if not path.startswith("/static/"):
                app, receive = await self._admit(Request(scope), receive, handle, path, stamp, seal)
        await app(scope, receive, framed)

    async def _admit(
        self, request: Request, receive: Receive, handle: str, path: str, stamp: str | None, seal: str
    ) -> tuple[ASGIApp, Receive]:
        """What is to answer the request, and where that reads its body."""
        try:
            session = self._sessions.find(handle)
        except Unavailable as error:
            # The application's handlers lie further in.
            return await unavailable(request, error), receive
        if session is None:
            return _stop(request, None, path), receive
        request.scope["framers"] = session.platform.framers
        proven = self._is_proven(request, session, path, stamp, seal)
        if not proven and request.method == "POST":
            field, receive = await _peek_at_form(receive)
            proven = _same(field, csrf_token(session.token))
        if not proven:
            return _stop(request, session, path), receive
        request.scope.update(launched=session, session_token=session.token)
        return self._app, receive

    def _is_proven(self, request: Request, session: Session, path: str, stamp: str | None, seal: str) -> bool:
        return (
            _same(request.cookies.get(COOKIE, ""), session.token)
            or _same(request.headers.get(CSRF_HEADER, ""), csrf_token(session.token))
            or (request.method == "GET" and path in _MEDIA and not session.visit.cookies)
            or (stamp is not None and self._passes.spend(session, stamp, seal))
        )

    def _allow_frames(self, scope: Scope, headers: MutableHeaders) -> None:
        """Until the platform is known there is no session to misuse, and a refusal must be readable in any frame."""
        if headers.get("content-type", "").startswith("text/html"):
            policy = headers.get("content-security-policy") or content_policy()
            framers = scope.get("framers", [] if scope.get("caller") else ["*"])
            allowed = " ".join(["frame-ancestors", *framers])
            headers["content-security-policy"] = policy.replace("frame-ancestors", allowed)


def _stop(request: Request, session: Session | None, path: str) -> Response:
    if path.startswith(API) or is_partial(request):
        return refusal(request, 403, f"{ENDED} Open studypath again from your course.")
    resumable = session is not None and not session.visit.cookies and request.method == "GET"
    return render(request, "lti/ended.html", 403, message=ENDED, resumable=session if resumable else None)


async def _peek_at_form(receive: Receive) -> tuple[str, Receive]:
    """The CSRF token in a form's body, and a way to read that body again."""
    read: list[Message] = []
    body = bytearray()
    found = None
    while not found and len(body) < BODY_BYTES and (not read or read[-1].get("more_body")):
        read.append(await receive())
        searched = max(len(body) - 100, 0)
        body += read[-1].get("body", b"")
        found = _FIELD.search(body, searched)
    read.reverse()

    async def again() -> Message:
        return read.pop() if read else await receive()

    return found[1].decode() if found else "", again
