"""The routes that a platform sends a browser through, and what it reads of us."""

import re
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel

from studypath.errors import StudypathError
from studypath.platform.errors import Forbidden
from studypath.platform.lti.arriving import arrive
from studypath.platform.lti.configuration import Tool
from studypath.platform.lti.keys import SigningKeys
from studypath.platform.lti.launches import LAUNCH_SECONDS, Login, accept, sender_of
from studypath.platform.lti.messages import Launch
from studypath.platform.lti.placing import place_of
from studypath.platform.lti.platforms import Platform, Platforms
from studypath.platform.lti.sessions import SESSION_SECONDS, Session
from studypath.web.access import Access, Here
from studypath.web.headers import content_policy
from studypath.web.lti.carrying import COOKIE, prefix_of
from studypath.web.rendering import full_url, render, url
from studypath.web.routing import Router
from studypath.web.sessions import cookie_name, csrf_token, site_of

pages = Router()

_Text = Annotated[str, Form()]


class Initiation(BaseModel):
    iss: str = ""
    client_id: str | None = None
    login_hint: str = ""
    lti_message_hint: str | None = None
    lti_storage_target: str | None = None


class Signed(BaseModel):
    id_token: str = ""
    state: str = ""
    lti_storage_target: str | None = None
    error: str | None = None
    error_description: str | None = None


def tool_of(request: Request) -> Tool:
    return Tool.at(full_url(request, ""))


def leaving(request: Request, template: str, /, **context: Any) -> Response:
    """A page whose form ends at the platform, by redirects that we cannot foresee."""
    response = render(request, template, **context)
    response.headers["content-security-policy"] = content_policy(form_action="*")
    return response


@pages.get("/lti/jwks", Access.PUBLIC, cross_site=True)
def keys(site: Here) -> Response:
    return JSONResponse(SigningKeys(site.store.database).published())


@pages.get("/lti/canvas.json", Access.PUBLIC, cross_site=True)
def canvas_configuration(request: Request) -> Response:
    return JSONResponse(tool_of(request).for_canvas())


@pages.get("/lti/login", Access.PUBLIC, cross_site=True)
def login_by_address(request: Request, site: Here, given: Annotated[Initiation, Query()]) -> Response:
    return _login(request, site, given)


@pages.post("/lti/login", Access.PUBLIC, cross_site=True)
def login_by_form(request: Request, site: Here, given: Annotated[Initiation, Form()]) -> Response:
    return _login(request, site, given)


@pages.post("/lti/launch", Access.PUBLIC, cross_site=True)
def launch(request: Request, site: Here, given: Annotated[Signed, Form()]) -> Response:
    if given.error:
        raise Forbidden(f"The platform refused the launch: {(given.error_description or given.error)[:300]}")
    platform = _framed_by(request, sender_of(Platforms(site.store.database), given.id_token))
    cookie = _state_cookie(site, given.state)
    if secret := request.cookies.get(cookie):
        session, address = _enter(request, platform, given.id_token, Login(secret), None)
        response, path = RedirectResponse(address, 303), url(request, prefix_of(session))
        _set_cookie(response, cookie, "", 0, "Path=/")
        _set_cookie(response, COOKIE, session.token, SESSION_SECONDS, f"HttpOnly; Path={path}")
        return response
    if given.lti_storage_target:
        return render(request, "lti/recall.html", given=given, origin=platform.origin)
    raise Forbidden("This launch has been used already, is too old, or was begun in another browser.")


@pages.get("/lti/launch", Access.PUBLIC, cross_site=True)
def opened_by_hand(request: Request) -> Response:
    return render(request, "lti/ended.html", 400, message="Only a platform can open this address.", resumable=None)


@pages.post("/lti/recalled", Access.PUBLIC)
def launch_without_cookies(
    request: Request, site: Here, id_token: _Text = "", secret: _Text = "", storage: _Text = "_parent"
) -> Response:
    """Our own page sends the launch again, with the secret that the platform's page kept for us."""
    platform = _framed_by(request, sender_of(Platforms(site.store.database), id_token))
    if not secret:
        raise Forbidden("This launch is too old, or was begun in another browser or tab.")
    session, address = _enter(request, platform, id_token, Login(secret), storage)
    return render(request, "lti/enter.html", session=session, address=address, proof=csrf_token(session.token))


def _login(request: Request, site: Here, given: Initiation) -> Response:
    if not given.iss or not given.login_hint:
        raise StudypathError("A login needs `iss` and `login_hint`. Only a platform can open this address.")
    platform, login = _framed_by(request, Platforms(site.store.database).find(given.iss, given.client_id)), Login()
    onward = login.request(platform, tool_of(request).launch_url, given.login_hint, given.lti_message_hint)
    cookie = _state_cookie(site, login.state)
    response: Response = RedirectResponse(onward, 303)
    # A platform signs each launch once, so a frame must find out beforehand whether its cookie will be kept.
    if given.lti_storage_target or request.headers.get("sec-fetch-dest") in ("iframe", "frame"):
        again = given.model_dump(exclude={"lti_storage_target"}, exclude_none=True)
        response = leaving(
            request, "lti/login.html", login=login, cookie=cookie, onward=onward, again=again,
            storage=given.lti_storage_target or "", origin=platform.origin,
        )  # fmt: skip
    _set_cookie(response, cookie, login.secret, LAUNCH_SECONDS, "Path=/")
    return response


def _enter(request: Request, platform: Platform, token: str, login: Login, storage: str | None) -> tuple[Session, str]:
    site = site_of(request)
    launch = accept(site.store.database, platform, token, login)
    session = arrive(site.store, platform, launch, storage)
    path, query = _landing(launch, session)
    return session, url(request, prefix_of(session) + path, **query)


def _landing(launch: Launch, session: Session) -> tuple[str, dict[str, str]]:
    if launch.chooses:
        return "/lti/choose", {}
    if session.visit.teaches and session.visit.course is None:
        return "/lti/no-course", {}
    return place_of(launch) or ("/", {})


def _framed_by(request: Request, platform: Platform) -> Platform:
    request.scope["framers"] = platform.framers
    return platform


def _state_cookie(site: Here, state: str) -> str:
    """Each login has its own, so that several may be under way at once."""
    return f"{cookie_name(site)}-login-{state if re.fullmatch('[0-9a-f]{32}', state) else ''}"


def _set_cookie(response: Response, name: str, value: str, seconds: int, more: str) -> None:
    """Browsers that block third-party cookies still keep a partitioned one, apart for each site that frames us."""
    cookie = f"{name}={value}; Max-Age={seconds}; {more}; SameSite=None; Secure; Partitioned"
    response.headers.append("set-cookie", cookie)
