"""Dynamic registration, as the platform's administrator meets it."""

from typing import Annotated

from fastapi import Form, Request, Response

from studypath.errors import StudypathError
from studypath.platform.lti.addresses import origin_of
from studypath.platform.lti.registering import Initiation, invited, register
from studypath.platform.lti.shapes import parsed
from studypath.web.access import Access, Here
from studypath.web.lti.launching import tool_of
from studypath.web.rendering import render
from studypath.web.routing import Router

pages = Router()

_Text = Annotated[str, Form()]


@pages.get("/lti/register/{token}", Access.PUBLIC, cross_site=True)
def offer(
    request: Request, site: Here, token: str, openid_configuration: str = "", registration_token: str = ""
) -> Response:
    choices = invited(site.store.database, token)
    given = _initiation(openid_configuration, registration_token)
    origin = origin_of(given.openid_configuration)
    return render(request, "lti/register.html", choices=choices, given=given, origin=origin, token=token)


@pages.post("/lti/register/{token}", Access.PUBLIC)
def connect(
    request: Request, site: Here, token: str, openid_configuration: _Text = "", registration_token: _Text = ""
) -> Response:
    given = _initiation(openid_configuration, registration_token)
    platform = register(site.store.database, tool_of(request), token, given)
    site.audit.add(None, "lti.register", platform.name, platform=platform.number)
    return render(request, "lti/registered.html", platform=platform, caller=None)


def _initiation(configuration: str, token: str) -> Initiation:
    if not configuration:
        raise StudypathError("Paste this link into your platform's page for adding an LTI tool, not into the browser.")
    return parsed(Initiation, {"openid_configuration": configuration, "registration_token": token}, "The request")
