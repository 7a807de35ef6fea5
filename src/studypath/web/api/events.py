"""Events, in batches that are safe to send twice."""

import time
from datetime import datetime
from typing import Annotated

from fastapi import Header, Query
from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from studypath.data.records import Event
from studypath.errors import StudypathError
from studypath.platform.bounds import NO_NUL
from studypath.platform.events import record_as
from studypath.platform.secrets import digest
from studypath.serving.arguments import as_event
from studypath.web.access import Access, Caller, Here
from studypath.web.metrics import Metrics
from studypath.web.routing import Router

api = Router(api="Events")

LARGEST_BATCH = 10_000

_Id = Annotated[str, Field(max_length=512)] | StrictInt | None


class EventIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    learner: _Id = Field(None, description="By default the `learner` of the query, or else your own id.")
    resource: _Id = Field(None, description="Left out for a search.")
    action: str | None = Field(None, max_length=64, pattern=NO_NUL, description="view, watch, enrol, complete, …")
    progress: float | None = Field(None, ge=0, le=1)
    score: float | None = None
    time: StrictFloat | datetime | None = Field(None, description="Seconds since 1970, or ISO 8601. By default, now.")
    query: str | None = Field(None, max_length=2000, pattern=NO_NUL, description="What was searched for.")
    id: _Id = Field(None, description="An event whose id is already stored counts as a duplicate.")


class Batch(BaseModel):
    events: list[EventIn] = Field(max_length=LARGEST_BATCH)


class Receipt(BaseModel):
    accepted: int
    duplicate: int


@api.post("/events", Access.SELF)
def record_events(
    site: Here,
    who: Caller,
    batch: Batch,
    learner: Annotated[str | None, Query(description="For events that name no learner.")] = None,
    idempotency_key: Annotated[
        str | None, Header(description="Names the batch, whose events then need no ids.")
    ] = None,
) -> Receipt:
    """Store all of the events, or on an error none. They are on disk, and count, before the answer is sent."""
    batch_id = idempotency_key and digest(idempotency_key)[:32]
    events = _events(batch, learner or who.learner, batch_id)
    accepted = record_as(site.store, site.permissions, who, events)
    site.lasting(Metrics).events.inc(accepted)
    return Receipt(accepted=accepted, duplicate=len(events) - accepted)


def _events(batch: Batch, usual_learner: str | None, batch_id: str | None) -> list[Event]:
    events, now = [], time.time()
    for place, one in enumerate(batch.events):
        learner = usual_learner if one.learner is None else one.learner
        when = now if one.time is None else one.time
        id = f"{batch_id}:{place}" if one.id is None and batch_id else one.id
        try:
            if learner is None:
                raise StudypathError("An event needs a learner.")
            events.append(as_event(learner, one.resource, one.action, one.progress, one.score, when, one.query, id))
        except StudypathError as error:
            raise StudypathError(f"events.{place}: {error}") from None
    return events
