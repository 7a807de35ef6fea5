"""The routes within a launch's session: choosing what to place in a course, passes, and leaving."""

from typing import Annotated

from fastapi import Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from studypath.engine.standing import Standing
from studypath.platform.errors import NotFound
from studypath.platform.lti.keys import SigningKeys
from studypath.platform.lti.messages import LinkingSettings
from studypath.platform.lti.passes import Passes, new_pass
from studypath.platform.lti.placing import TITLES, Page, answer, link_to, subjects
from studypath.platform.lti.sessions import Session, Sessions
from studypath.web.access import Access, Here
from studypath.web.jobs import repeating
from studypath.web.lti.launching import leaving, tool_of
from studypath.web.rendering import own_path, render, url
from studypath.web.routing import Router

pages = Router()
pages.services.append(lambda site: repeating(Passes(site.store.folder).sweep, 60))


async def _launched(request: Request) -> Session:
    if session := request.scope.get("launched"):
        return session
    raise NotFound("This page opens only from a course on a learning platform.")


Launched = Annotated[Session, Depends(_launched)]


@pages.post("/lti/pass", Access.SIGNED_IN)
def follow_link(request: Request, session: Launched, to: Annotated[str, Form()]) -> Response:
    return RedirectResponse(url(request, new_pass(session) + own_path(to)), 303)


@pages.post("/lti/sign-out", Access.SIGNED_IN)
def sign_out(request: Request, site: Here, session: Launched) -> Response:
    Sessions(site.store.database).end(session.handle)
    return render(request, "lti/ended.html", message="You have signed out.", resumable=None, caller=None)


@pages.get("/lti/no-course", Access.TEACHER)
def no_course(request: Request, session: Launched) -> Response:
    return render(request, "lti/no_course.html", platform=session.platform)


@pages.get("/lti/choose", Access.SIGNED_IN)
def choose(request: Request, site: Here, session: Launched, q: str = "") -> Response:
    _settings(session)
    found = subjects(_standing(site, session), session.who.courses, q)
    return render(request, "lti/choose.html", titles=TITLES, q=q, found=found, joined=bool(session.visit.course))


@pages.post("/lti/choose", Access.SIGNED_IN)
def place(
    request: Request, site: Here, session: Launched, page: Annotated[Page | None, Form()] = None,
    subject: Annotated[str, Form()] = "",
) -> Response:  # fmt: skip
    """Without a page, the platform is told that nothing was chosen."""
    settings = _settings(session)
    links = [link_to(_standing(site, session), tool_of(request).launch_url, page, subject)] if page else []
    claims = answer(session.platform, session.visit.deployment, settings.data, links)
    token = SigningKeys(site.store.database).sign(claims)
    return leaving(request, "lti/answer.html", address=settings.deep_link_return_url, token=token, caller=None)


def _settings(session: Session) -> LinkingSettings:
    if session.visit.linking is None:
        raise NotFound("To add a link to your course, begin in the platform's own editor.")
    return session.visit.linking


def _standing(site: Here, session: Session) -> Standing:
    return site.permissions.standing_for(session.who, session.learner)
