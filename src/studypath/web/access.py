"""Who may call a route. The check runs before the route's body is read."""

from enum import Enum
from typing import Annotated

from fastapi import Depends, Query, Request

from studypath.errors import StudypathError
from studypath.platform.errors import Forbidden, NotSignedIn
from studypath.platform.identity import Identity
from studypath.serving.arguments import as_id
from studypath.web.sessions import site_of
from studypath.web.site import Site


class Access(Enum):
    PUBLIC = "Anyone."
    SIGNED_IN = "Anyone with a session or a key."
    SELF = "The learner, a service or an administrator."
    SELF_OR_TEACHER = "The learner, their teachers, a service or an administrator."
    TEACHER = "A teacher or an administrator."
    COURSE_TEACHER = "A teacher of the course, or an administrator."
    SERVICE = "A service or an administrator."
    ADMIN = "An administrator."


_ROLES = {
    Access.TEACHER: ("teacher", "admin"),
    Access.COURSE_TEACHER: ("teacher", "admin"),
    Access.SERVICE: ("service", "admin"),
    Access.ADMIN: ("admin",),
}


def admit(request: Request, who: Identity | None, access: Access) -> None:
    """A `learner` in the query is checked on every route that needs a caller, so that none can forget to."""
    if access is Access.PUBLIC:
        return
    if who is None:
        if request.headers.get("authorization", "").lower().startswith("bearer"):
            raise NotSignedIn("The API key is not known, or has been revoked.")
        raise NotSignedIn("Sign in, or send an API key in the header `Authorization: Bearer KEY`.")
    if access in _ROLES and who.role not in _ROLES[access]:
        raise Forbidden(f"This is only for {access.value[0].lower()}{access.value[1:]}")
    permissions = site_of(request).permissions
    require = permissions.require_self if access is Access.SELF else permissions.require_learner
    for learner in filter(None, request.query_params.getlist("learner")):
        require(who, as_id(learner))
    if access is Access.COURSE_TEACHER:
        for course in request.query_params.getlist("course") or [""]:
            if not course:
                raise StudypathError("Name a course, with `course` in the query.")
            permissions.require_course(who, as_id(course))


def caller_of(request: Request) -> Identity | None:
    return request.scope.get("caller")


# These are coroutines because FastAPI sends a plain function to another thread.
async def _caller(request: Request) -> Identity:
    if who := caller_of(request):
        return who
    raise NotSignedIn("Sign in first.")


async def _site(request: Request) -> Site:
    return site_of(request)


async def _learner(
    request: Request, learner: Annotated[str | None, Query(description="A learner's id. By default, your own.")] = None
) -> str:
    if found := as_id(learner) if learner else (await _caller(request)).learner:
        return found
    raise StudypathError("Name a learner, with `learner` in the query: you have no learner id of your own.")


async def _course(course: Annotated[str, Query(min_length=1, description="A course's id.")]) -> str:
    return as_id(course)


Caller = Annotated[Identity, Depends(_caller)]
Here = Annotated[Site, Depends(_site)]
Learner = Annotated[str, Depends(_learner)]
Course = Annotated[str, Depends(_course)]
