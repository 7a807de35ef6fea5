"""Records events on a caller's word. A platform is believed; a person may report only what they can reach."""

import time
from collections.abc import Sequence

from studypath.data.records import Event
from studypath.errors import StudypathError
from studypath.platform.identity import Identity
from studypath.platform.permissions import Permissions
from studypath.store import Store

_CLOCK_DRIFT_SECONDS = 300


def record_as(store: Store, permissions: Permissions, who: Identity, events: Sequence[Event]) -> int:
    """Store all of the events durably, or none, and count the new ones."""
    if who.acts_for_all:
        return store.record(events)
    for event in events:
        permissions.require_self(who, event.learner)
        # The latest event decides who is a member, so one from the future would outlast a removal.
        if event.time is not None and event.time > time.time() + _CLOCK_DRIFT_SECONDS:
            raise StudypathError("An event's time is in the future.")
    permissions.require_visible(who, *(event.resource for event in events if event.resource is not None))
    permissions.require_joinable(
        who, [event.resource for event in events if event.resource and event.action == "enrol"]
    )
    # Ids are unique across learners, so a person could otherwise use up someone else's.
    return store.record([event._replace(id=event.id and f"account {who.account} {event.id}") for event in events])
