"""The way into the demo, and from one of its people to another."""

from typing import Annotated

from fastapi import Form, Request, Response

from studypath.platform.errors import NotFound
from studypath.web.access import Access, Caller, Here
from studypath.web.pages.account import signed_in
from studypath.web.routing import Router

pages = Router()

_NO_DEMO = "This server is not showing the demo."


@pages.get("/demo", Access.PUBLIC)
def enter_demo(request: Request, site: Here, token: str = "") -> Response:
    if not site.options.demo or site.signing_in.invited(token).name not in site.options.demo:
        raise NotFound(_NO_DEMO)
    return signed_in(request, site.signing_in.with_link(token, None), "/")


@pages.post("/demo", Access.SIGNED_IN)
def switch_person(request: Request, site: Here, who: Caller, name: Annotated[str, Form()] = "") -> Response:
    account = site.accounts.named(name)
    if account is None or who.key or not {who.name, account.name} <= site.options.demo.keys():
        raise NotFound(_NO_DEMO)
    return signed_in(request, account.number, "/")
