"""From an accepted launch to a session."""

import time

from studypath.data.records import JOINING_OR_LEAVING, Event
from studypath.platform.lti.contexts import course_of
from studypath.platform.lti.messages import Launch
from studypath.platform.lti.people import person_of, was_erased
from studypath.platform.lti.platforms import Platform
from studypath.platform.lti.sessions import Session, Sessions, Visit
from studypath.store import Store
from studypath.store.transaction import write_transaction


def arrive(store: Store, platform: Platform, launch: Launch, storage: str | None) -> Session:
    """An anonymous launch, or an erased learner's, makes a guest, of whom nothing is kept."""
    role = launch.course_role(platform.family) if launch.person else None
    account = learner = None
    with write_transaction(store.database) as transaction:
        course = course_of(transaction.connection, platform, launch)
        if launch.person and (role == "teacher" or not was_erased(transaction.connection, platform, launch)):
            account, learner = person_of(transaction, platform, launch, role != "teacher")
    if role == "learner" and learner and course:
        _enrol(store, learner, course)
    linking = launch.linking if launch.chooses else None
    visit = Visit(
        teaches=role == "teacher", course=course, deployment=launch.deployment, linking=linking, storage=storage
    )
    return Sessions(store.database).start(platform, account, learner, visit)


def _enrol(store: Store, learner: str, course: str) -> None:
    """The platform's word opens a members-only course. A row in `members` would close an open one to all others."""
    events, memberships = store.activity(learner)
    signs = [event for event in events if event.resource == course and event.action in JOINING_OR_LEAVING]
    if signs:
        is_member = sorted(signs, key=lambda event: event.time or 0)[-1].action == "enrol"
    else:
        is_member = any(member.resource == course for member in memberships)
    if not is_member:
        store.record([Event(learner, course, time.time(), "enrol")])
