"""The page on which a resource is studied, its files, and the record of what was seen."""

from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from studypath.data.records import Event
from studypath.music.melody import MELODY
from studypath.music.scores.analysis import ANALYSIS
from studypath.platform.learning.bars import sheets_of
from studypath.platform.learning.contents import Contents
from studypath.platform.learning.drawing import engraved, handed_out, picture_of
from studypath.platform.learning.lessons import Lesson, lesson_of
from studypath.platform.learning.viewing import Viewing, add_viewing, progress_event
from studypath.serving.arguments import as_id
from studypath.web.access import Access, Learner
from studypath.web.learner.downloads import INERT
from studypath.web.learner.viewer import ResourceId, View, Viewer
from studypath.web.rendering import redirect
from studypath.web.routing import Router

pages, api = Router(), Router(api="Learning")

_Share = Annotated[float, Field(ge=0, le=1)]
_Number = Annotated[int, Query(ge=1, le=10**6)]


def _gives(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {one: {} for one in media_types}}}}


class Seen(BaseModel):
    spans: list[tuple[_Share, _Share]] = Field(max_length=1000, description="From and to, as shares of the whole.")
    position: _Share = Field(description="Where the learner now is.")


class Progress(BaseModel):
    seen: float = Field(description="The share of the whole that has been seen, on all visits together.")


@api.get("/lesson", Access.SELF_OR_TEACHER)
def lesson(view: Viewer, resource: ResourceId) -> Lesson:
    """A resource as the learner is shown it: its text, when each concept is taught, and their progress."""
    return lesson_of(view.reach, as_id(resource))


@api.get("/lesson/file", Access.SELF_OR_TEACHER, **_gives("*/*"))
def lesson_file(view: Viewer, resource: ResourceId) -> Response:
    """The recording, picture, score or PDF. It takes `Range`. One that holds notes or answers is not given."""
    contents = _contents(view, resource)
    path, media_type = handed_out(view.site.store.folder, contents), contents.media_type
    name = f"{contents.resource.title or contents.resource.id}{path.suffix}"
    return FileResponse(
        path, headers=INERT, media_type=media_type or "application/octet-stream", stat_result=path.stat(),
        filename=name, content_disposition_type="inline" if media_type else "attachment",
    )  # fmt: skip


@api.get("/lesson/captions", Access.SELF_OR_TEACHER, **_gives("text/vtt"))
def captions(view: Viewer, resource: ResourceId) -> Response:
    """What is said or sung, as WebVTT."""
    return Response(_contents(view, resource).captions(), headers=INERT, media_type="text/vtt")


@api.get("/lesson/picture", Access.SELF_OR_TEACHER, **_gives("image/png", "image/svg+xml"))
def picture(view: Viewer, resource: ResourceId, page: _Number = 1) -> Response:
    """A page of a PDF, or of an engraved score."""
    return FileResponse(picture_of(view.site.store.folder, _contents(view, resource), page), headers=INERT)


@api.post("/lesson/progress", Access.SELF)
def record_progress(view: Viewer, learner: Learner, resource: ResourceId, seen: Seen) -> Progress:
    """Adds to what the learner has seen of a resource. Sending the same again changes nothing."""
    site, resource = view.site, as_id(resource)
    site.permissions.require_visible(view.who, resource)
    viewing = add_viewing(site.store, learner, Viewing(resource, seen.spans, seen.position))
    if event := progress_event(view.standing, learner, viewing):
        view.record(event)
    return Progress(seen=viewing.seen)


@pages.get("/resource", Access.SELF_OR_TEACHER)
def resource_page(
    view: Viewer, resource: ResourceId, t: Annotated[float | None, Query(ge=0, le=1e7)] = None,
    page: Annotated[int | None, Query(ge=0)] = None, bar: int | None = None, suggested: bool = False,
) -> Response:  # fmt: skip
    return view.show("resource", lesson=lesson(view, resource), t=t, page=page, bar=bar, suggested=suggested)


@pages.get("/resource/score", Access.SELF_OR_TEACHER)
def score(view: Viewer, resource: ResourceId, bar: int | None = None) -> Response:
    """A piece of its own, since the first engraving takes a moment."""
    store, contents = view.site.store, _contents(view, resource)
    traits = store.traits(contents.resource.id) if contents.shown == contents.segments else {}
    tune = next(iter(traits.get(MELODY, ())), None)
    sheets = sheets_of(engraved(store.folder, contents), bar)
    return view.show(
        "score", resource=contents.resource, sheets=sheets, bar=bar, analysis=traits.get(ANALYSIS), tune=tune
    )


@pages.post("/resource/start", Access.SELF)
def start(view: Viewer, learner: Learner, resource: ResourceId) -> Response:
    """Taking up a suggestion moves it to "Continue", and is the click that an experiment counts."""
    if not any(event.resource == as_id(resource) for event in view.standing.events):
        view.record(Event(learner, as_id(resource), view.standing.now, "view", 0))
    return Response(status_code=204)


@pages.post("/resource/finish", Access.SELF)
def finish(view: Viewer, learner: Learner, resource: ResourceId) -> Response:
    view.record(Event(learner, as_id(resource), view.standing.now, "complete"))
    return redirect(view.request, "/resource", resource=resource, learner=view.named)


def _contents(view: View, resource: str) -> Contents:
    return Contents.of(view.reach, as_id(resource))
