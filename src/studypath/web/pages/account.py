"""Signing in and out, and one's own password."""

from fastapi import Request, Response

from studypath.web.access import Access, Caller
from studypath.web.navigation import menu
from studypath.web.rendering import redirect, render
from studypath.web.routing import Router
from studypath.web.sessions import end_session

pages = Router()


@pages.get("/", Access.SIGNED_IN)
def home(request: Request, who: Caller) -> Response:
    return redirect(request, next((entry.path for entry in menu(who)), "/account"))


@pages.get("/account", Access.SIGNED_IN)
def account(request: Request) -> Response:
    return render(request, "error.html", heading="Account", message="", code=200)


@pages.post("/sign-out", Access.SIGNED_IN)
def sign_out(request: Request) -> Response:
    response = redirect(request, "/sign-in")
    end_session(request, response)
    return response
