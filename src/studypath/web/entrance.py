"""What every request passes first and every answer last: the host check, the headers, and the metrics."""

import ipaddress
import time
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from studypath.web.headers import add_safe_headers
from studypath.web.metrics import Metrics
from studypath.web.site import Site

_STRANGE_HOST = "This server does not answer to that name. Start it with --public-url and the address that people use."


class Entrance:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._metrics = app, site, site.lasting(Metrics)
        public = urlsplit(site.options.public_url or "")
        self._name, self._prefix = public.hostname, public.path
        self._any_name = not site.options.loopback and self._name is None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = add_safe_headers(self._site, message["headers"])
            await send(message)

        host = next((value for name, value in scope["headers"] if name == b"host"), b"")
        app = self._app if self._any_name or _is_ours(host, self._name) else PlainTextResponse(_STRANGE_HOST, 421)
        if self._prefix:
            _put_under(self._prefix, scope)
        try:
            await app(scope, receive, sending)
        finally:
            declared = getattr(scope.get("route"), "declared", None)
            route = f"{declared.method} {declared.path}" if declared else "other"
            self._metrics.answered(route, status, time.perf_counter() - started)


@lru_cache(64)
def _is_ours(host: bytes, public_name: str | None) -> bool:
    """Another site can point its own name at this machine, and so read it. It cannot do that with a number."""
    try:
        name = urlsplit(f"//{host.decode()}").hostname or ""
        return name in ("localhost", public_name) or ipaddress.ip_address(name) is not None
    except ValueError:
        return False


def _put_under(prefix: str, scope: Scope) -> None:
    """Some proxies remove the public address's path, and some leave it."""
    scope["root_path"] = prefix
    if scope["path"] == prefix:
        scope["path"] += "/"
    elif not scope["path"].startswith(f"{prefix}/"):
        scope["path"] = prefix + scope["path"]
