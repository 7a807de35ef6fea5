"""Model versions, builds, updates and their schedules, and the list of jobs."""

import time
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.platform.administration.overview import MAKINGS, Making, open_builds
from studypath.platform.jobs import Job
from studypath.platform.schedule import WEEKDAYS, Every, Rule, Schedule, Timetable, Weekday
from studypath.platform.versions import Version, Versions
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import SECTION, Text, show, turning
from studypath.web.jobs import jobs_of, list_jobs, repeating
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import redirect
from studypath.web.routing import Router
from studypath.web.site import Site

pages, api = Router(), Router(api=SECTION)
api.services.append(lambda site: repeating(lambda: start_due(site, time.time()), 10))

_Effort = Literal["normal", "high"]
_Job = Annotated[Making, Query(description="Builds and updates each have a schedule.")]


class NewBuild(BaseModel):
    model_config = ConfigDict(extra="forbid")

    effort: _Effort | None = Field(None, description="By default, the options that made the model in use.")


def start_due(site: Site, now: float) -> None:
    for kind in MAKINGS:
        Schedule(site.store, kind).start_if_due(jobs_of(site), now)


@api.get("/admin/models", Access.ADMIN)
def list_models(site: Here, window: Paging) -> Paged[Version]:
    """The versions that are kept, the latest first, with their validation figures."""
    return window.of(Versions(site.store).all())


@api.post("/admin/models/{version}/use", Access.ADMIN)
def use_model(site: Here, who: Caller, version: int) -> Version:
    """Roll back, or forward. Every server takes it up, and serves it until the next build."""
    return Versions(site.store).use(version, who)


@api.post("/admin/builds", Access.ADMIN, status_code=202)
def start_build(site: Here, who: Caller, build: NewBuild | None = None) -> Job:
    """It runs in a process of its own, and its model is served once it is whole. Follow it under /jobs."""
    return jobs_of(site).submit("build", who, **(build.model_dump(exclude_none=True) if build else {}))


@api.post("/admin/updates", Access.ADMIN, status_code=202)
def start_update(site: Here, who: Caller) -> Job:
    """The model in use learns from the events since it was made. Where a build is due, the job builds instead."""
    return jobs_of(site).submit("update", who)


@api.get("/admin/schedule", Access.ADMIN)
def get_schedule(site: Here, job: _Job = "build") -> Timetable:
    """The rule and the time of the next job, or nulls."""
    return Schedule(site.store, job).get()


@api.put("/admin/schedule", Access.ADMIN)
def set_schedule(site: Here, who: Caller, rule: Rule, job: _Job = "build") -> Timetable:
    """`at` is such as 03:00, and `timezone` such as Europe/Paris."""
    return Schedule(site.store, job).set(rule, who)


@api.delete("/admin/schedule", Access.ADMIN)
def end_schedule(site: Here, who: Caller, job: _Job = "build") -> Timetable:
    """Turn a schedule off."""
    return Schedule(site.store, job).set(None, who)


@pages.get("/admin/models", Access.ADMIN)
def models_page(request: Request, site: Here) -> Response:
    return show(
        request, "models", builds=open_builds(site.store), versions=Versions(site.store).all(),
        timetables={job: get_schedule(site, job) for job in MAKINGS}, usual=Rule("day"), weekdays=WEEKDAYS,
    )  # fmt: skip


@pages.post("/admin/models/{version}/use", Access.ADMIN)
def use(request: Request, site: Here, who: Caller, version: int) -> Response:
    use_model(site, who, version)
    return redirect(request, "/admin/models", done="used")


@pages.post("/admin/builds", Access.ADMIN)
def build(request: Request, site: Here, who: Caller, effort: Annotated[_Effort | None, Form()] = None) -> Response:
    start_build(site, who, NewBuild(effort=effort))
    return redirect(request, "/admin/models")


@pages.post("/admin/updates", Access.ADMIN)
def update(request: Request, site: Here, who: Caller) -> Response:
    start_update(site, who)
    return redirect(request, "/admin/models")


@pages.post("/admin/schedule", Access.ADMIN)
def schedule(
    request: Request, site: Here, who: Caller, every: Annotated[Every | Literal["never"], Form()],
    at: Text = "03:00", weekday: Annotated[Weekday, Form()] = "sunday", timezone: Text = "UTC", job: _Job = "build",
) -> Response:  # fmt: skip
    Schedule(site.store, job).set(None if every == "never" else Rule(every, at, weekday, timezone.strip()), who)
    return redirect(request, "/admin/models", done="scheduled")


@pages.get("/admin/jobs", Access.ADMIN)
def jobs_page(request: Request, site: Here, who: Caller, window: Paging) -> Response:
    page = list_jobs(site, who, window)
    turn = turning(request, "/admin/jobs", window, page)
    return show(request, "jobs", active=jobs_of(site).active(), jobs=page.items, turn=turn)
