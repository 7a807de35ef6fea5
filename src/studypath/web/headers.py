"""The headers that tell a browser what our pages may do."""

from studypath.web.site import Site

_POLICY = {
    "default-src": "'self'",
    "script-src": "'self'",
    "style-src": "'self' 'unsafe-inline'",
    "img-src": "'self' data:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'self'",
}
_USUAL = {b"x-content-type-options": b"nosniff", b"referrer-policy": b"same-origin", b"cache-control": b"no-store"}


def content_policy(**more: str) -> str:
    """A page that needs more sources sets the header itself, as in `content_policy(media_src=origin)`."""
    policy = dict(_POLICY)
    for name, sources in more.items():
        directive = name.replace("_", "-")
        policy[directive] = f"{policy.get(directive, _POLICY['default-src'])} {sources}"
    return "; ".join(f"{directive} {sources}" for directive, sources in policy.items())


def add_safe_headers(site: Site, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """What a route has set stands."""
    given, usual = dict(headers), dict(_USUAL)
    if b"etag" in given:
        usual[b"cache-control"] = b"private, no-cache"
    is_data = given.get(b"content-type") == b"application/json"
    usual[b"content-security-policy"] = b"default-src 'none'" if is_data else content_policy().encode()
    if site.options.https:
        usual[b"strict-transport-security"] = b"max-age=31536000"
    return [*headers, *(header for header in usual.items() if header[0] not in given)]
