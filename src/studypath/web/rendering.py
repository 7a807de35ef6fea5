"""Pages from templates, and the addresses in them."""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup

from studypath.web.access import caller_of
from studypath.web.navigation import menu
from studypath.web.sessions import CSRF_FIELD, csrf_token, session_token, site_of

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def url(request: Request, path: str, /, **query: Any) -> str:
    """An address on this server. Values of None are left out, and a list repeats its name."""
    given = urlencode({name: value for name, value in query.items() if value is not None}, True, quote_via=quote)
    return request.scope.get("root_path", "") + path + (f"?{given}" if given else "")


def full_url(request: Request, path: str, /, **query: Any) -> str:
    """The same, for use outside the browser: in a one-time link, say."""
    origin = site_of(request).options.public_url or f"{request.url.scheme}://{request.url.netloc}"
    return origin + url(request, path, **query).removeprefix(request.scope.get("root_path", ""))


def own_path(path: str) -> str:
    """Browsers take `//host` and `/\\host` for another site, and skip control characters as they read."""
    return path if path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable() else "/"


def path_of(request: Request) -> str:
    """Without the prefix of a proxy or a launch."""
    return request.url.path.removeprefix(request.scope.get("root_path", ""))


def is_partial(request: Request) -> bool:
    """Whether htmx asks for a piece of a page."""
    return request.headers.get("hx-request-type") == "partial"


def render(request: Request, template: str, /, status: int = 200, **context: Any) -> HTMLResponse:
    who = caller_of(request)
    token = csrf_token(session_token(request)) if who else ""
    shared = {
        "request": request,
        "caller": who,
        "menu": menu(who),
        "here": path_of(request),
        "url": partial(url, request),
        "csrf_token": token,
        "csrf_field": Markup('<input type="hidden" name="{}" value="{}">').format(CSRF_FIELD, token),
        "demo": site_of(request).options.demo,
    }
    return HTMLResponse(templates.get_template(template).render(shared | context), status)


def redirect(request: Request, path: str, /, **query: Any) -> Response:
    """On to another page, whether a form or htmx sent the request."""
    response = RedirectResponse(url(request, path, **query), 303)
    if "hx-request" in request.headers:
        return Response(status_code=204, headers={"HX-Redirect": response.headers["location"]})
    return response


def _web_link(address: str | None) -> str:
    """An address from the data, if a link to it can run no script."""
    return address if address and address.lower().startswith(("http://", "https://")) else ""


def _with_code(text: str) -> Markup:
    """Backticks mark code."""
    pieces = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(piece) if place % 2 else piece for place, piece in pieces)


templates.filters |= {"web_link": _web_link, "with_code": _with_code}
