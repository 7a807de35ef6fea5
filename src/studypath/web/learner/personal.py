"""A learner's own data, and their choices about it."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import Form, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from studypath.platform.learning.dismissals import dismissed
from studypath.platform.personal import PersonalData, personal_data
from studypath.platform.rights import Choices, Rights
from studypath.store import schema  # noqa: F401 - loaded with the server, or the first visitor would wait for it
from studypath.web.access import Access, Caller, Here, Learner
from studypath.web.learner.downloads import attached
from studypath.web.learner.viewer import Viewer
from studypath.web.rendering import redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api="Personal data")

_LATEST = 15


class ChangedChoices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    personalised: bool | None = Field(None, description="With false, their activity shapes no list and no model.")
    erasure_requested: bool | None = Field(None, description="An administrator sees the request, and decides.")


def rights_of(site: Here, who: Caller) -> Rights:
    return Rights(site.store, site.standing, who)


@api.get("/personal-data", Access.SELF)
def download(site: Here, who: Caller, learner: Learner, response: Response) -> PersonalData:
    """Everything that is held about a learner."""
    response.headers.update(attached("my-data.json"))
    return rights_of(site, who).export(learner)


@api.get("/personal-data/choices", Access.SELF)
def get_choices(site: Here, who: Caller, learner: Learner) -> Choices:
    """Whether their lists are personal, whether they have asked to be erased, and whether a hold prevents that."""
    return rights_of(site, who).choices(learner)


@api.patch("/personal-data/choices", Access.SELF)
def change_choices(site: Here, who: Caller, learner: Learner, changed: ChangedChoices) -> Choices:
    """What is left out stays as it is."""
    rights = rights_of(site, who)
    if changed.erasure_requested is not None:
        rights.request_erasure(learner, changed.erasure_requested)
    if changed.personalised is not None:
        rights.personalise(learner, changed.personalised)
    return rights.choices(learner)


@pages.get("/my-data", Access.SELF)
def my_data(view: Viewer, learner: Learner, saved: bool = False) -> Response:
    standing, rights = view.standing, rights_of(view.site, view.who)
    latest = sorted(standing.events, key=lambda event: event.time or 0)[: -_LATEST - 1 : -1]
    data = personal_data(view.site.store, standing, evidence=False)
    return view.show(
        "my_data", data=data, latest=latest, dismissed=dismissed(standing),
        day=_day, choices=rights.choices(learner), periods=rights.retention.get(), saved=saved,
    )  # fmt: skip


@pages.post("/my-data", Access.SELF)
def choose(
    request: Request,
    view: Viewer,
    learner: Learner,
    personalised: Annotated[bool | None, Form()] = None,
    erasure_requested: Annotated[bool | None, Form()] = None,
) -> Response:
    changed = ChangedChoices(personalised=personalised, erasure_requested=erasure_requested)
    change_choices(view.site, view.who, learner, changed)
    return redirect(request, "/my-data", learner=view.named, saved=1)


def _day(time: float | None) -> str:
    try:
        return "Unknown" if time is None else f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=time):%d %b %Y}"
    except OverflowError:
        return "Unknown"
