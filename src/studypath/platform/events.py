"""Records events on a caller's word. A platform is believed; a person may report only what they can reach."""

import threading
import time
from collections.abc import Sequence

from studypath.data.records import Event
from studypath.errors import StudypathError
from studypath.platform.errors import no_such_resource
from studypath.platform.identity import Identity
from studypath.platform.permissions import Permissions
from studypath.store import Store

_LARGEST_PERSONAL_BATCH = 100
_TURN, _LONGEST_WAIT = threading.Lock(), 1.0


def record_as(store: Store, permissions: Permissions, who: Identity, events: Sequence[Event]) -> int:
    """Store all of the events durably, or none, and count the new ones."""
    if who.acts_for_all:
        return _in_turn(store, events)
    if len(events) > _LARGEST_PERSONAL_BATCH:
        raise StudypathError(f"A person may send {_LARGEST_PERSONAL_BATCH} events at once; a service, more.")
    for event in events:
        permissions.require_self(who, event.learner)
    named = [(event.resource, event.action) for event in events if event.resource is not None]
    own = {resource: store.own_id("resources", resource) for resource, _ in named}
    unseen = permissions.unseen(who, list(own.values()))
    # The refusal names what was sent, since an alias may stand for a hidden id.
    if refused := [resource for resource in own if own[resource] in unseen]:
        raise no_such_resource(refused[0])
    permissions.require_joinable(who, [own[resource] for resource, action in named if action == "enrol"])
    return store.record([_as_own(who, event) for event in events])


def _in_turn(store: Store, events: Sequence[Event]) -> int:
    """Batches that wait for SQLite's own lock sleep past its release, and each then reads the indexes afresh."""
    has_turn = _TURN.acquire(timeout=_LONGEST_WAIT)
    try:
        return store.record(events)
    finally:
        if has_turn:
            _TURN.release()


def _as_own(who: Identity, event: Event) -> Event:
    """The latest event decides who is a member, so one from the future would outlast a removal.

    Ids are unique across learners, so without the prefix a person could use up someone else's.
    """
    when = None if event.time is None else min(event.time, time.time())
    return event._replace(time=when, id=event.id and f"account {who.account} {event.id}")
