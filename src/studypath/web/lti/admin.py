"""An administrator connects platforms, by hand or with a one-time link."""

from typing import Annotated, Any

from fastapi import Form, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.errors import StudypathError
from studypath.platform.lti.configuration import Tool
from studypath.platform.lti.contexts import JoinedCourse, contexts_of, join_by_hand
from studypath.platform.lti.keys import SigningKeys
from studypath.platform.lti.platforms import FAMILIES, Choices, Platform, Platforms, Registration
from studypath.platform.lti.registering import invite
from studypath.platform.lti.shapes import parsed
from studypath.serving.arguments import as_id
from studypath.web.access import Access, Caller, Here
from studypath.web.errors import status_of
from studypath.web.lti.launching import tool_of
from studypath.web.paging import Paged, Paging, Window
from studypath.web.rendering import full_url, redirect, render
from studypath.web.routing import Router

pages, api = Router(), Router(api="LTI")

_FIRST_PAGE = Window(50, 0)


class Invitation(BaseModel):
    url: str = Field(description="To paste into the platform. It works once, within a day.")


class Joining(BaseModel):
    context: str = Field(description="The platform's id for its course.")
    course: str | None = Field(description="Our id for it. With null, the next launch looks for it again.")


class Filled(BaseModel):
    """The page's forms. Lists are written an item a line."""

    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = ""
    family: str = "moodle"
    issuer: str = ""
    client_id: str = ""
    authorization_url: str = ""
    keys_url: str = ""
    deployments: str = ""
    origins: str = ""
    exports: bool = False
    sis: bool = False

    def values(self) -> dict[str, Any]:
        return vars(self) | {"deployments": self.deployments.split(), "origins": self.origins.split()}

    @classmethod
    def of(cls, platform: Platform) -> "Filled":
        lists = {"deployments": "\n".join(platform.deployments), "origins": "\n".join(platform.origins)}
        return cls.model_validate(platform.model_dump() | lists)


_Filled = Annotated[Filled, Form()]


@api.get("/admin/lti", Access.ADMIN)
def tool(request: Request) -> Tool:
    """The addresses to give a platform."""
    return tool_of(request)


@api.get("/admin/lti/platforms", Access.ADMIN)
def platforms(site: Here, window: Paging) -> Paged[Platform]:
    """The platforms that may launch studypath."""
    return window.of(Platforms(site.store.database).all())


@api.post("/admin/lti/platforms", Access.ADMIN, status_code=201)
def add_platform(site: Here, who: Caller, registration: Registration) -> Platform:
    """Registers a platform by hand."""
    platform = Platforms(site.store.database).add(registration)
    site.audit.add(who, "lti.register", platform.name, platform=platform.number)
    return platform


@api.put("/admin/lti/platforms/{number}", Access.ADMIN)
def change_platform(site: Here, who: Caller, number: int, registration: Registration) -> Platform:
    """Replaces a registration. People and courses stay joined as they are."""
    platform = Platforms(site.store.database).change(number, registration)
    site.audit.add(who, "lti.change", platform.name, platform=number)
    return platform


@api.delete("/admin/lti/platforms/{number}", Access.ADMIN, status_code=204)
def remove_platform(site: Here, who: Caller, number: int) -> None:
    """Its launches and open sessions stop at once. What its learners have done stays."""
    site.audit.add(who, "lti.remove", Platforms(site.store.database).remove(number).name, platform=number)


@api.get("/admin/lti/platforms/{number}/courses", Access.ADMIN)
def platform_courses(site: Here, number: int, window: Paging) -> Paged[JoinedCourse]:
    """The courses from which the platform has launched, beginning with those that match none of ours."""
    platform = Platforms(site.store.database).get(number)
    return window.of_fetched(contexts_of(site.store.database, platform, window.limit + 1, window.offset))


@api.put("/admin/lti/platforms/{number}/courses", Access.ADMIN, status_code=204)
def join_course(site: Here, who: Caller, number: int, joining: Joining) -> None:
    """Says which of our courses one of the platform's is. It counts from the next launch."""
    platform, course = Platforms(site.store.database).get(number), joining.course and as_id(joining.course)
    join_by_hand(site.store.database, platform, as_id(joining.context), course or None)
    site.audit.add(who, "lti.join", course, platform=number)


@api.post("/admin/lti/invitations", Access.ADMIN, status_code=201)
def invite_platform(request: Request, site: Here, who: Caller, choices: Choices) -> Invitation:
    """A link for dynamic registration."""
    token = invite(site.store.database, choices)
    site.audit.add(who, "lti.invite", choices.name)
    return Invitation(url=full_url(request, f"/lti/register/{token}"))


@api.post("/admin/lti/keys", Access.ADMIN, status_code=204)
def rotate_keys(site: Here, who: Caller) -> None:
    """Signs with the next key from now on. A key that has been rotated out twice is no longer published."""
    SigningKeys(site.store.database).rotate()
    site.audit.add(who, "lti.rotate")


@pages.get("/admin/lti", Access.ADMIN)
def overview(request: Request, site: Here, rotated: bool = False) -> Response:
    return _overview(request, site, rotated=rotated)


@pages.post("/admin/lti/invitation", Access.ADMIN)
def invite_on_page(request: Request, site: Here, who: Caller, filled: _Filled) -> Response:
    try:
        invitation = invite_platform(request, site, who, parsed(Choices, filled.values(), "The form"))
    except StudypathError as error:
        return _overview(request, site, status_of(error), error=error, filled=filled)
    return _overview(request, site, invitation=invitation)


@pages.post("/admin/lti/keys", Access.ADMIN)
def rotate_on_page(request: Request, site: Here, who: Caller) -> Response:
    rotate_keys(site, who)
    return redirect(request, "/admin/lti", rotated="true")


@pages.get("/admin/lti/platform", Access.ADMIN)
def platform_page(request: Request, site: Here, window: Paging, number: int | None = None) -> Response:
    return _platform_page(request, site, number, window)


@pages.post("/admin/lti/platform", Access.ADMIN)
def save_on_page(request: Request, site: Here, who: Caller, filled: _Filled) -> Response:
    return _save(request, site, who, None, filled)


@pages.post("/admin/lti/platform/{number}", Access.ADMIN)
def change_on_page(request: Request, site: Here, who: Caller, number: int, filled: _Filled) -> Response:
    return _save(request, site, who, number, filled)


@pages.post("/admin/lti/platform/{number}/remove", Access.ADMIN)
def remove_on_page(request: Request, site: Here, who: Caller, number: int) -> Response:
    remove_platform(site, who, number)
    return redirect(request, "/admin/lti")


@pages.post("/admin/lti/platform/{number}/course", Access.ADMIN)
def join_on_page(
    request: Request, site: Here, who: Caller, number: int, context: Annotated[str, Form()],
    ours: Annotated[str, Form()] = "",
) -> Response:  # fmt: skip
    try:
        join_course(site, who, number, Joining(context=context, course=ours.strip()))
    except StudypathError as error:
        return _platform_page(request, site, number, error=error)
    return redirect(request, "/admin/lti/platform", number=number)


def _save(request: Request, site: Here, who: Caller, number: int | None, filled: Filled) -> Response:
    try:
        given = parsed(Registration, filled.values(), "The form")
        if number is None:
            add_platform(site, who, given)
        else:
            change_platform(site, who, number, given)
    except StudypathError as error:
        return _platform_page(request, site, number, filled=filled, error=error)
    return redirect(request, "/admin/lti")


def _blank(site: Here) -> Filled:
    """The first platform is most likely the one that the exports came from."""
    return Filled(exports=not Platforms(site.store.database).all())


def _overview(request: Request, site: Here, status: int = 200, **given: Any) -> Response:
    found = Platforms(site.store.database).all()
    context = {"error": None, "invitation": None, "rotated": False, "filled": _blank(site)} | given
    return render(
        request, "lti/platforms.html", status, platforms=found, families=FAMILIES, tool=tool_of(request),
        https=site.options.https, **context,
    )  # fmt: skip


def _platform_page(
    request: Request, site: Here, number: int | None, window: Window = _FIRST_PAGE, filled: Filled | None = None,
    error: StudypathError | None = None,
) -> Response:  # fmt: skip
    platform = None if number is None else Platforms(site.store.database).get(number)
    return render(
        request, "lti/platform.html", status_of(error) if error else 200, platform=platform, families=FAMILIES,
        filled=filled or (Filled.of(platform) if platform else _blank(site)), error=error, window=window,
        courses=platform and platform_courses(site, platform.number, window),
    )  # fmt: skip
