"""Events as serving writes and reads them: a few at a time, with no data frames."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import NamedTuple

from studypath.data.records import LEAVING, Event, Member
from studypath.errors import StudypathError
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection
from studypath.store.expiry import event_horizon
from studypath.store.suppressions import EVENT, LEARNER, Suppressions
from studypath.store.transaction import Transaction

MICROSECONDS = 1e6
"""Times are stored as whole microseconds, because integers can be read in bulk exactly and quickly."""

TIME_LIMIT = 9e12
"""Seconds from 1970 beyond which the microseconds do not fit in 64 bits."""

_COLUMNS = ("seq", "learner", "resource", "microseconds", "action", "progress", "score", "query", "id")

# One statement, so that it sees all of an ingest or none without the round trips of a transaction.
_ACTIVITY = f"""
    SELECT events.seq, NULL, resources.id, microseconds, actions.id, progress, score, query, events.id
    FROM events
    JOIN actions ON actions.seq = events.action
    LEFT JOIN resources ON resources.seq = events.resource
    WHERE events.learner = {LEARNER_NUMBER}
    UNION ALL
    SELECT members.seq, role, resources.id, NULL, NULL, NULL, NULL, NULL, NULL
    FROM members
    JOIN resources ON resources.seq = members.resource
    WHERE members.learner = {LEARNER_NUMBER}
"""


class Activity(NamedTuple):
    events: list[Event]
    memberships: list[Member]


def read_activity(connection: Connection, learner: str) -> Activity:
    events, memberships = [], []
    rows = connection.rows(_ACTIVITY, (learner, learner))
    for _, role, resource, microseconds, action, progress, score, query, id in sorted(rows, key=itemgetter(0)):
        if role is None:
            time = None if microseconds is None else microseconds / MICROSECONDS
            events.append(Event._make((learner, resource, time, action, progress, score, query, id)))
        else:
            memberships.append(Member(learner, resource, role))
    return Activity(events, memberships)


def stored_ids(connection: Connection, ids: Iterable[str]) -> set[str]:
    return {id for (id,) in connection.find("events", ("id",), ("id",), [(id,) for id in sorted(ids)])}


def last_number(connection: Connection) -> int:
    """The highest that an event has ever had. A server of an earlier release, still running, does not note it."""
    return max(int(connection.value("SELECT last_event FROM head")), connection.next_number("events") - 1)


@contextmanager
def numbering(connection: Connection) -> Iterator[int]:
    """The first number for the events that the block inserts. A deleted event's number is never given again."""
    yield last_number(connection) + 1
    highest = "(SELECT max(seq) FROM events)"
    connection.rows(f"UPDATE head SET last_event = {highest} WHERE last_event < {highest}")


def record(transaction: Transaction, events: Sequence[Event]) -> int:
    """Store those that are new, and count them. They have passed `check`."""
    events = new_among(transaction.connection, events)
    learners = transaction.numbers("learners", (event.learner for event in events))
    resources = transaction.numbers("resources", (event.resource for event in events if event.resource is not None))
    actions = transaction.numbers("actions", (event.action for event in events))
    rows = [
        (
            learners[event.learner],
            None if event.resource is None else resources[event.resource],
            None if event.time is None else round(event.time * MICROSECONDS),
            actions[event.action],
            None if event.progress is None else float(event.progress),
            None if event.score is None else float(event.score),
            event.query,
            event.id,
        )
        for event in events
    ]
    with numbering(transaction.connection) as first:
        transaction.connection.insert("events", _COLUMNS, [(seq, *row) for seq, row in enumerate(rows, first)])
    return len(rows)


def new_among(connection: Connection, events: Sequence[Event]) -> list[Event]:
    """Those that `record` would store."""
    return _unseen(connection, _admitted(connection, events))


def time_out_of_range(time: object) -> StudypathError:
    return StudypathError(f"The event time {time} is out of range. Times are seconds since 1970.")


def check(event: Event) -> None:
    for name in ("learner", "action", "resource", "query", "id"):
        value = getattr(event, name)
        if not isinstance(value, str) and (value is not None or name in ("learner", "action")):
            raise StudypathError(f"An event's {name} must be text, not {value!r}.")
    for name in ("time", "progress", "score"):
        value = getattr(event, name)
        if value is not None and not (hasattr(value, "__float__") and math.isfinite(value)):
            raise StudypathError(f"An event's {name} must be a finite number, not {value!r}.")
    if event.time is not None and abs(event.time) > TIME_LIMIT:
        raise time_out_of_range(event.time)


def _admitted(connection: Connection, events: Sequence[Event]) -> list[Event]:
    """Without those of erased learners and those that have expired, so that a platform's batch is not refused."""
    suppressions, horizon = Suppressions(connection), event_horizon(connection)
    erased = suppressions.find(LEARNER, {event.learner for event in events})
    refused = suppressions.find(EVENT, {event.id for event in events if event.id is not None})

    def admitted(event: Event) -> bool:
        time = TIME_LIMIT if event.time is None else event.time
        if event.id in refused or (event.learner in erased and time < erased[event.learner].until):
            return False
        return time >= horizon or event.action in LEAVING

    return list(filter(admitted, events))


def _unseen(connection: Connection, events: Sequence[Event]) -> list[Event]:
    seen = stored_ids(connection, {event.id for event in events if event.id is not None})
    unseen = []
    for event in events:
        if event.id not in seen:
            unseen.append(event)
        if event.id is not None:
            seen.add(event.id)
    return unseen
