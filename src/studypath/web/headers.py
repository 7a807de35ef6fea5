"""The headers that tell a browser what our pages may do."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from studypath.web.site import Site

_POLICY = {
    "default-src": "'self'",
    "script-src": "'self'",
    "style-src": "'self' 'unsafe-inline'",
    "img-src": "'self' data:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
}


def content_policy(site: Site, **more: str) -> str:
    """A page that needs more sources sets the header itself, as in `content_policy(site, media_src=origin)`."""
    policy = _POLICY | {"frame-ancestors": " ".join(["'self'", *site.frame_ancestors()])}
    for name, sources in more.items():
        directive = name.replace("_", "-")
        policy[directive] = f"{policy.get(directive, _POLICY['default-src'])} {sources}"
    return "; ".join(f"{directive} {sources}" for directive, sources in policy.items())


class SafeHeaders:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start" and b"content-security-policy" not in dict(message["headers"]):
                message["headers"].append((b"content-security-policy", content_policy(self._site).encode()))
            await send(message)

        await self._app(scope, receive, sending)
