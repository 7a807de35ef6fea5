"""Single rows of the plain tables. Serving uses these, so that it starts without a data frame library.

Times are seconds since 1970 in UTC. `None` means unknown.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

UNLISTED_KIND = "resource"
"""The kind of a resource that events or members name but no resources table lists."""

CONCLUDES = "conclude"
"""The action of an enrolment that has run its term. Unlike `unenrol`, it says nothing against the course."""
LEAVING = ("unenrol", CONCLUDES)
"""The actions that end a membership. They never expire, or a class list would open the course again."""
JOINING_OR_LEAVING = ("enrol", *LEAVING)

LEARNER_ROLE = "learner"
"""Readers turn the usual synonyms (student, participant) into this role. Any other role is staff."""


class Resource(NamedTuple):
    id: str
    kind: str = UNLISTED_KIND
    title: str | None = None
    description: str | None = None
    requirements: str | None = None
    url: str | None = None
    file: str | None = None
    duration: float | None = None
    level: str | None = None
    position: float | None = None
    visible: bool = True
    opens: float | None = None
    closes: float | None = None
    tags: tuple[str, ...] = ()
    start: float | None = None
    end: float | None = None


class Link(NamedTuple):
    source: str
    relation: str
    target: str
    weight: float | None = None
    group: str | None = None


class Member(NamedTuple):
    learner: str
    resource: str
    role: str = LEARNER_ROLE


class Event(NamedTuple):
    learner: str
    resource: str | None
    time: float | None = None
    action: str = "view"
    progress: float | None = None
    score: float | None = None
    query: str | None = None
    id: str | None = None


class Edit(NamedTuple):
    """A teacher's correction of the graph. One without a `relation` is about the concept `source`."""

    action: str
    source: str
    relation: str | None = None
    target: str | None = None
    name: str | None = None


KNOWS, LACKS, GOAL, DROPS, LIKES, AVOIDS = "knows", "lacks", "goal", "drops", "likes", "avoids"
"""A learner says that they know a subject or do not; sets it as their goal or drops that; wants it or does not."""

OPTS_OUT = "opts_out"
"""A stance with no subject. While it is stored, the learner's activity shapes no list and no model."""


class Statement(NamedTuple):
    """What a learner says of a concept or resource. A later statement outranks an earlier one."""

    learner: str
    stance: str
    subject: str
    time: float


_Subject = TypeVar("_Subject")


def current_goal(said: Iterable[tuple[str, _Subject]]) -> _Subject | None:
    """From stances and their subjects, oldest first."""
    goal = None
    for stance, subject in said:
        if stance == GOAL:
            goal = subject
        elif stance == DROPS and subject == goal:
            goal = None
    return goal
