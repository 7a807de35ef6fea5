"""What a learner has really seen of a resource. Skipping ahead, or seeing a part twice, adds nothing."""

import json
from dataclasses import dataclass

from studypath.data.playback import Span, joined
from studypath.data.records import Event
from studypath.data.rollup import FINISHED
from studypath.engine.standing import Standing
from studypath.store import Store
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection
from studypath.store.transaction import write_transaction

_MOST_SPANS = 500
_STEP = 0.05
"""Progress becomes an event each time that it gains this much."""

_SELECT = f"""
    SELECT spans, viewings.position FROM viewings JOIN resources ON resources.seq = viewings.resource
    WHERE learner = {LEARNER_NUMBER} AND resources.id = ?
"""
_SAVE = """
    INSERT INTO viewings VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (learner, resource) DO UPDATE SET spans = excluded.spans, position = excluded.position
"""


@dataclass(frozen=True)
class Viewing:
    resource: str
    spans: list[Span]
    """From and to, as shares of the whole."""
    position: float
    """Where the learner left off, as a share of the whole."""

    @property
    def seen(self) -> float:
        return min(round(sum(end - start for start, end in self.spans), 4), 1.0)


def viewing_of(store: Store, learner: str, resource: str) -> Viewing:
    with store.database.connection() as connection:
        return _stored(connection, learner, resource)


def add_viewing(store: Store, learner: str, more: Viewing) -> Viewing:
    """All that the learner has now seen of that resource, on any visit."""
    with write_transaction(store.database) as transaction:
        connection = transaction.connection
        spans = joined([*more.spans, *_stored(connection, learner, more.resource).spans])
        spans = sorted(sorted(spans, key=lambda span: span[0] - span[1])[:_MOST_SPANS])
        owner = transaction.numbers("learners", [learner])[learner]
        resource = transaction.numbers("resources", [more.resource])[more.resource]
        connection.rows(_SAVE, (connection.next_number("viewings"), owner, resource, json.dumps(spans), more.position))
    return Viewing(more.resource, spans, more.position)


def progress_event(standing: Standing, learner: str, viewing: Viewing) -> Event | None:
    """None if it would say nothing new. Another event after the one that finishes would count as studying it again."""
    told = max((event.progress or 0 for event in standing.events if event.resource == viewing.resource), default=0)
    seen = viewing.seen
    if told >= FINISHED or (seen < told + _STEP and seen < FINISHED):
        return None
    kind = standing.catalogue.kinds[standing.catalogue.index[viewing.resource]]
    return Event(learner, viewing.resource, standing.now, "watch" if kind in ("video", "audio") else "view", seen)


def _stored(connection: Connection, learner: str, resource: str) -> Viewing:
    spans, position = next(iter(connection.rows(_SELECT, (learner, resource))), ("[]", 0))
    return Viewing(resource, [(start, end) for start, end in json.loads(spans)], position)
