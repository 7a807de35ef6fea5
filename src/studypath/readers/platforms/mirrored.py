"""What the readers of databases and rosters yield.

Tonight's export may hold only changes, and a deletion names nothing but a key. So rows are kept as the platform gave
them, and the plain tables are worked out from all that has been kept.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

MIRROR = "mirror"
"""Rows of the catalogue: `id`, `kind`, `course`, `school`, `changed`, `gone`, and the other `fields` as JSON."""
ENROLMENTS = "enrolments"
"""`id`, `learner`, `course`, `via` (a class in the mirror), `school`, `role`, `starts`, `ends`, `changed`, `gone`."""
PEOPLE = "people"
"""`learner`, and whether they are `barred` from every course."""
BULK = "bulk"
"""One row: of this `kind` and in these `schools`, only these `ids` still exist."""
COURSE_EVENTS = "course_events"
"""Events with their `course`, if known, to be checked against its roster. A `score` is in points if `in_points`."""

OVERRIDE = "override"
"""The kind of a mirrored row that keeps another from some learners. It has that row's id for its `course`."""

OBSERVER, TESTER = "observer", "tester"
"""Roles that make nobody a member, whether as a learner or as staff."""


class Mirrored(NamedTuple):
    id: str
    kind: str
    gone: bool
    fields: dict[str, Any]


@dataclass
class Outline:
    """What the mirrored rows of one course come to."""

    resources: dict[str, dict[str, Any]] = field(default_factory=dict)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    aliases: list[tuple[str, str]] = field(default_factory=list)
