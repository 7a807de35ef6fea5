"""Signing in and out, one-time links, and one's own password."""

from typing import Annotated

from fastapi import Form, Request, Response

from studypath.errors import StudypathError
from studypath.platform.secrets import SHORTEST_PASSWORD
from studypath.web.access import Access, Caller, Here, caller_of
from studypath.web.errors import headers_of, status_of
from studypath.web.navigation import menu
from studypath.web.rendering import own_path, redirect, render
from studypath.web.routing import Router
from studypath.web.sessions import address_of, end_session, start_session

pages = Router()

_Text = Annotated[str, Form()]


@pages.get("/", Access.SIGNED_IN)
def home(request: Request, who: Caller) -> Response:
    return redirect(request, next((entry.path for entry in menu(who)), "/account"))


@pages.get("/sign-in", Access.PUBLIC)
def sign_in_page(request: Request, next: str = "/") -> Response:
    if caller_of(request):
        return redirect(request, own_path(next))
    return _form(request, "sign_in", name="", next=next)


@pages.post("/sign-in", Access.PUBLIC)
def sign_in(request: Request, site: Here, name: _Text = "", password: _Text = "", next: _Text = "/") -> Response:
    try:
        account = site.signing_in.with_password(name, password, address_of(request))
    except StudypathError as error:
        return _form(request, "sign_in", error, name=name, next=next)
    return signed_in(request, account.number, own_path(next))


@pages.post("/sign-out", Access.SIGNED_IN)
def sign_out(request: Request) -> Response:
    response = redirect(request, "/sign-in")
    end_session(request, response)
    return response


@pages.get("/welcome", Access.PUBLIC)
def welcome_page(request: Request, site: Here, token: str = "") -> Response:
    return _form(request, "welcome", invited=site.signing_in.invited(token), token=token)


@pages.post("/welcome", Access.PUBLIC)
def welcome(request: Request, site: Here, token: _Text = "", new: _Text = "", again: _Text = "") -> Response:
    invited = site.signing_in.invited(token)
    try:
        account = site.signing_in.with_link(token, _confirmed(new, again))
    except StudypathError as error:
        return _form(request, "welcome", error, invited=invited, token=token)
    return signed_in(request, account, "/")


@pages.get("/account", Access.SIGNED_IN)
def account_page(request: Request, site: Here, who: Caller, changed: bool = False) -> Response:
    has_password = who.account is not None and site.accounts.get(who.account).has_password
    return _form(request, "account", changed=changed, has_password=has_password)


@pages.post("/account", Access.SIGNED_IN)
def change_password(
    request: Request, site: Here, who: Caller, current: _Text = "", new: _Text = "", again: _Text = ""
) -> Response:
    try:
        account = site.signing_in.change_password(who, current, _confirmed(new, again), address_of(request))
    except StudypathError as error:
        return _form(request, "account", error, changed=False, has_password=True)
    path = "/account?changed=true"
    # A launch rests on no password. A second session would outlast signing out of it.
    return redirect(request, path) if "launched" in request.scope else signed_in(request, account.number, path)


def signed_in(request: Request, account: int, path: str) -> Response:
    response = redirect(request, path)
    start_session(request, response, account)
    return response


def _form(request: Request, name: str, error: StudypathError | None = None, /, **context: object) -> Response:
    status = status_of(error) if error else 200
    response = render(request, f"account/{name}.html", status, error=error, shortest=SHORTEST_PASSWORD, **context)
    response.headers.update(headers_of(error) if error else {})
    return response


def _confirmed(password: str, again: str) -> str:
    if password != again:
        raise StudypathError("The two new passwords are not the same.")
    return password
