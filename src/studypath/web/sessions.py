"""Finds the caller of a request by key or cookie, and proves that a browser's request came from our own pages."""

import hmac
import ipaddress
from base64 import b64decode
from contextlib import suppress

from fastapi import Request, Response

from studypath.platform.credentials import SESSION_SECONDS
from studypath.platform.errors import Forbidden
from studypath.platform.identity import Identity
from studypath.platform.secrets import digest
from studypath.web.site import Site

CSRF_HEADER, CSRF_FIELD = "X-CSRF-Token", "csrf"


def site_of(request: Request) -> Site:
    return request.scope["app"].state.site


def address_of(request: Request) -> str:
    """One machine may hold a whole IPv6 network, so that counts as one address."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        if (address := ipaddress.IPv6Address(host)).ipv4_mapped is None:
            return str(ipaddress.IPv6Network((int(address), 64), strict=False))
    return host


def identify(request: Request) -> Identity | None:
    """A key that is refused, like a session that has ended, makes the caller a stranger."""
    if launched := request.scope.get("launched"):
        return launched.who
    accounts = site_of(request).accounts
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return accounts.keys.identify(secret.strip())
    # xAPI's clients know no other way. Elsewhere this header may be meant for a proxy.
    if scheme.lower() == "basic" and "/xapi/" in request.url.path:
        return accounts.keys.identify(_password(secret))
    token = session_token(request)
    return accounts.sessions.identify(token) if token else None


def _password(credentials: str) -> str:
    try:
        return b64decode(credentials).decode().partition(":")[2]
    except ValueError:
        return ""


def session_token(request: Request) -> str | None:
    """Middleware that carries a session by other means than the cookie puts it in the scope."""
    return request.scope.get("session_token") or request.cookies.get(cookie_name(site_of(request)))


def cookie_name(site: Site) -> str:
    # The prefix stops a neighbouring subdomain from planting a session of its own.
    return "__Host-studypath" if site.options.https else "studypath"


def start_session(request: Request, response: Response, account: int) -> None:
    site = site_of(request)
    if earlier := session_token(request):
        site.accounts.sessions.end(earlier)
    cookie = f"{cookie_name(site)}={site.accounts.sessions.issue(account)}; Path=/; HttpOnly"
    cookie += f"; SameSite=Lax; Max-Age={SESSION_SECONDS}" + "; Secure" * site.options.https
    response.headers.append("set-cookie", cookie)


def end_session(request: Request, response: Response) -> None:
    site = site_of(request)
    if token := session_token(request):
        site.accounts.sessions.end(token)
    response.delete_cookie(cookie_name(site), secure=site.options.https, httponly=True)


def csrf_token(session: str | None) -> str:
    return digest(f"csrf {session}") if session else ""


async def require_csrf_token(request: Request) -> None:
    given: object = request.headers.get(CSRF_HEADER)
    if given is None:
        given = (await request.form()).get(CSRF_FIELD)
    if not isinstance(given, str) or not hmac.compare_digest(digest(given), digest(csrf_token(session_token(request)))):
        raise Forbidden("This page is out of date, so nothing was changed. Reload it and try again.")


def require_own_origin(request: Request) -> None:
    """For forms that are sent before there is a session. Programs send neither header."""
    fetched_from, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if fetched_from is not None:
        own = fetched_from in ("same-origin", "none")
    else:
        public_url = site_of(request).options.public_url or ""
        own = origin in (None, f"{request.url.scheme}://{request.url.netloc}", "/".join(public_url.split("/")[:3]))
    if not own:
        raise Forbidden("This form was sent from another site, so nothing was changed.")
