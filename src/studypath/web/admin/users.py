"""Users, their roles and courses, and their one-time links."""

from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.platform.accounts import Account
from studypath.platform.administration import catalogue
from studypath.platform.administration.people import People, User
from studypath.platform.errors import Conflict
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import SECTION, Filter, Text, show, turning
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import full_url, redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api=SECTION)

_Role = Literal["learner", "teacher", "admin"]
_RoleFilter = Annotated[_Role | Literal[""], Query()]
_COURSES_OFFERED = 8


class NewUser(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="What they sign in with.")
    role: _Role
    learner: str | None = Field(None, max_length=512, description="Their id in your data. A learner's is their name.")
    courses: list[str] = Field([], description="For a teacher.")


class UserChanges(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = None
    role: _Role | None = None
    learner: str | None = Field(None, max_length=512)
    active: bool | None = Field(None, description="False ends their sessions, and stops their keys.")
    courses: list[str] | None = Field(None, description="In place of those given before.")


class Invitation(BaseModel):
    user: User
    link: str = Field(description="With it they choose a password. It works once, for a day, and is not shown again.")


@api.get("/admin/users", Access.ADMIN)
def list_users(site: Here, window: Paging, search: Filter = "", role: _RoleFilter = "") -> Paged[Account]:
    """In order of name. `search` is part of a name."""
    return window.of_fetched(site.accounts.all(window.limit + 1, window.offset, search, role or None))


@api.post("/admin/users", Access.ADMIN, status_code=201)
def invite_user(request: Request, site: Here, who: Caller, new: NewUser) -> Invitation:
    """Create an account. Nothing is sent: pass the link on yourself."""
    return _invitation(request, *People(site.store, who).invite(new.name, new.role, new.learner, new.courses))


@api.get("/admin/users/{number}", Access.ADMIN)
def get_user(site: Here, who: Caller, number: int) -> User:
    """One account, with its courses."""
    return People(site.store, who).get(number)


@api.patch("/admin/users/{number}", Access.ADMIN)
def change_user(site: Here, who: Caller, number: int, changes: UserChanges) -> User:
    """What is left out stays. The last administrator cannot be demoted or deactivated."""
    return People(site.store, who).change(number, **changes.model_dump(exclude_none=True))


@api.delete("/admin/users/{number}", Access.ADMIN, status_code=204)
def remove_user(site: Here, who: Caller, number: int) -> None:
    """The account goes, with its sessions and keys. What the learner has done stays."""
    People(site.store, who).remove(number)


@api.post("/admin/users/{number}/link", Access.ADMIN)
def new_user_link(request: Request, site: Here, who: Caller, number: int) -> Invitation:
    """For a lost invitation or a forgotten password. Earlier links stop working."""
    return _invitation(request, *People(site.store, who).link(number))


def _invitation(request: Request, user: User, token: str) -> Invitation:
    return Invitation(user=user, link=full_url(request, "/welcome", token=token))


@pages.get("/admin/users", Access.ADMIN)
def users_page(request: Request, site: Here, window: Paging, search: Filter = "", role: _RoleFilter = "") -> Response:
    page = list_users(site, window, search, role)
    turn = turning(request, "/admin/users", window, page)
    return show(request, "users", users=page.items, search=search, role=role, turn=turn)


@pages.post("/admin/users", Access.ADMIN)
def invite(request: Request, site: Here, who: Caller, name: Text, role: Text, learner: Text = "") -> Response:
    user, token = People(site.store, who).invite(name, role, learner.strip() or None, [])
    return show(request, "invitation", invitation=_invitation(request, user, token))


@pages.get("/admin/users/{number}", Access.ADMIN)
def user_page(request: Request, site: Here, who: Caller, number: int, find: Filter = "") -> Response:
    user, titles, offered = get_user(site, who, number), {}, []
    if user.role == "teacher" and (listed := catalogue.catalogue_of(site.store, site.live)):
        own = user.courses + user.listed_courses
        found = (listed.ids[course] for course in catalogue.search(listed, find, "course"))
        offered = [course for course in found if course not in own][:_COURSES_OFFERED]
        titles = {course: listed.name(listed.index[course]) for course in own + offered if course in listed.index}
    return show(request, "user", user=user, titles=titles, offered=offered, find=find)


@pages.post("/admin/users/{number}", Access.ADMIN)
def save(
    request: Request, site: Here, who: Caller, number: int, name: Text, role: Text, learner: Text = ""
) -> Response:
    people = People(site.store, who)
    if not learner.strip() and people.get(number).learner:
        raise Conflict("An account's id can be changed, but not taken away.")
    people.change(number, name=name, role=role, learner=learner.strip() or None)
    # Someone who has just given up their own role can no longer open this page.
    gave_up = number == who.account and role != "admin"
    return redirect(request, "/") if gave_up else redirect(request, f"/admin/users/{number}", done="saved")


@pages.post("/admin/users/{number}/courses", Access.ADMIN)
def change_courses(request: Request, site: Here, who: Caller, number: int, add: Text = "", drop: Text = "") -> Response:
    courses = {*get_user(site, who, number).courses, add} - {drop, ""}
    People(site.store, who).change(number, courses=sorted(courses))
    return redirect(request, f"/admin/users/{number}", done="courses")


@pages.post("/admin/users/{number}/active", Access.ADMIN)
def set_active(request: Request, site: Here, who: Caller, number: int, active: Annotated[bool, Form()]) -> Response:
    People(site.store, who).change(number, active=active)
    return redirect(request, f"/admin/users/{number}", done="activated" if active else "deactivated")


@pages.post("/admin/users/{number}/link", Access.ADMIN)
def link(request: Request, site: Here, who: Caller, number: int) -> Response:
    return show(request, "invitation", invitation=new_user_link(request, site, who, number))


@pages.post("/admin/users/{number}/remove", Access.ADMIN)
def remove(request: Request, site: Here, who: Caller, number: int) -> Response:
    remove_user(site, who, number)
    return redirect(request, "/admin/users", done="removed")
