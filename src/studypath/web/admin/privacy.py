"""Erasure, holds and retention periods."""

import time
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt

from studypath.errors import StudypathError
from studypath.platform.erasure import Erasure
from studypath.platform.jobs import Job
from studypath.platform.retention import RETENTION, Periods
from studypath.platform.rights import Choices, OpenRequest, PastErasure, Rights
from studypath.platform.schedule import Schedule
from studypath.web.access import Access, Caller, Here
from studypath.web.admin.common import SECTION, Text, show
from studypath.web.jobs import jobs_of, repeating
from studypath.web.learner.personal import rights_of
from studypath.web.paging import Paged, Paging
from studypath.web.rendering import redirect
from studypath.web.routing import Router
from studypath.web.site import Site

pages, api = Router(), Router(api=SECTION)

MOST_AT_ONCE = 10_000
_PAGE = "/admin/privacy"
_ABANDONED_SECONDS = 900
_SHOWN = 10

Named = Annotated[str, Query(min_length=1, description="A learner's id, or an alias.")]


class Learners(BaseModel):
    model_config = ConfigDict(extra="forbid")

    learners: list[str] = Field(min_length=1, max_length=MOST_AT_ONCE, description="Ids or aliases.")
    unknown_too: bool = Field(False, description="Keep out ids that are not here, in place of refusing with 404.")


class Readmission(BaseModel):
    learner: str = Field(description="Any id that they had.")


class ChangedPeriods(BaseModel):
    """In days. Null keeps things for good, and what is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    events: StrictInt | None = None
    conversations: StrictInt | None = None
    impressions: StrictInt | None = None
    uploads: StrictInt | None = None
    audit: StrictInt | None = None


def tend(site: Site, now: float) -> None:
    """Starts the nightly deletion when it is due, and finishes an erasure whose process died."""
    Schedule(site.store, RETENTION).start_if_due(jobs_of(site), now)
    erasures = Rights(site.store, site.standing).erasures(limit=1)
    if erasures and now - erasures[0].time > _ABANDONED_SECONDS:
        site.store.scrub()


api.services.append(lambda site: repeating(lambda: tend(site, time.time()), 60))


@api.post("/erasures", Access.SERVICE)
def erase(site: Here, who: Caller, asked: Learners) -> Erasure:
    """Erase learners for good: all of them, or none. A hold gives 409. It is safe to repeat."""
    return rights_of(site, who).erase(asked.learners, unknown_too=asked.unknown_too)


@api.get("/admin/erasures", Access.ADMIN)
def list_erasures(site: Here, who: Caller, window: Paging) -> Paged[PastErasure]:
    """The latest first. They name nobody."""
    return window.of_fetched(rights_of(site, who).erasures(window.limit + 1, window.offset))


@api.post("/admin/readmissions", Access.ADMIN, status_code=204)
def readmit(site: Here, who: Caller, asked: Readmission) -> None:
    """Let an erased learner come back by choice. Events from before their erasure still stay out."""
    rights_of(site, who).readmit(asked.learner)


@api.get("/admin/requests", Access.ADMIN)
def list_requests(site: Here, who: Caller, window: Paging) -> Paged[OpenRequest]:
    """Holds, and learners' requests to be erased, oldest first."""
    return window.of(rights_of(site, who).requests())


@api.put("/admin/hold", Access.ADMIN)
def place_hold(site: Here, who: Caller, learner: Named) -> Choices:
    """Nothing of theirs is erased or expires until it is released."""
    return rights_of(site, who).hold(learner)


@api.delete("/admin/hold", Access.ADMIN)
def release_hold(site: Here, who: Caller, learner: Named) -> Choices:
    """Once their request for their records has been answered."""
    return rights_of(site, who).hold(learner, False)


@api.get("/admin/retention", Access.ADMIN)
def get_periods(site: Here, who: Caller) -> Periods:
    """In days. Null keeps things for good."""
    return rights_of(site, who).retention.get()


@api.patch("/admin/retention", Access.ADMIN)
def change_periods(site: Here, who: Caller, changed: ChangedPeriods) -> Periods:
    """What has outlived them is deleted each night."""
    return rights_of(site, who).retention.set(**changed.model_dump(exclude_unset=True))


@api.post("/admin/retention/apply", Access.ADMIN, status_code=202)
def apply_periods(site: Here, who: Caller) -> Job:
    """Start the job that deletes what has expired."""
    return jobs_of(site).submit(RETENTION, who)


@pages.get(_PAGE, Access.ADMIN)
def privacy_page(request: Request, site: Here, who: Caller, job: int | None = None) -> Response:
    rights = rights_of(site, who)
    return show(
        request, "privacy", requests=rights.requests(), erasures=rights.erasures(_SHOWN),
        periods=rights.retention.get(), due=Schedule(site.store, RETENTION).get().due,
        job=job and jobs_of(site).get(job, who),
    )  # fmt: skip


@pages.post(f"{_PAGE}/erase", Access.ADMIN)
def erase_listed(
    request: Request, site: Here, who: Caller, learners: Text, unknown_too: Annotated[bool, Form()] = False
) -> Response:
    ids = [line.strip() for line in learners.splitlines() if line.strip()]
    return show(request, "erased", erasure=rights_of(site, who).erase(ids, unknown_too=unknown_too))


@pages.post(f"{_PAGE}/learner", Access.ADMIN)
def act(
    request: Request,
    site: Here,
    who: Caller,
    id: Text,
    act: Annotated[Literal["show", "hold", "release", "decline", "opt_out", "opt_in", "readmit"], Form()],
) -> Response:
    rights, learner = rights_of(site, who), id.strip()
    match act:
        case "show":
            return redirect(request, "/my-data", learner=rights.export(learner).learner)
        case "hold" | "release":
            rights.hold(learner, act == "hold")
        case "opt_out" | "opt_in":
            rights.personalise(learner, act == "opt_in")
        case "decline":
            rights.request_erasure(learner, False)
        case "readmit":
            rights.readmit(learner)
    return redirect(request, _PAGE, done=act)


@pages.post(f"{_PAGE}/retention", Access.ADMIN)
def save_periods(
    request: Request, site: Here, who: Caller, events: Text = "", conversations: Text = "", impressions: Text = "",
    uploads: Text = "", audit: Text = "",
) -> Response:  # fmt: skip
    typed = {"events": events, "conversations": conversations, "impressions": impressions, "uploads": uploads}
    try:
        days = {kind: int(text) if text.strip() else None for kind, text in (typed | {"audit": audit}).items()}
    except ValueError:
        raise StudypathError("Give each period as a whole number of days, or leave it empty.") from None
    rights_of(site, who).retention.set(**days)
    return redirect(request, _PAGE, done="periods")


@pages.post(f"{_PAGE}/retention/apply", Access.ADMIN)
def apply_now(request: Request, site: Here, who: Caller) -> Response:
    return redirect(request, _PAGE, job=apply_periods(site, who).number)
