"""What each learner of a course has mastered of its concepts, going by their work in that course alone."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Activity
from studypath.data.records import LEARNER_ROLE
from studypath.data.sparse import Sparse
from studypath.graph.curriculum import curriculum_of
from studypath.graph.knowledge import KnowledgeGraph
from studypath.learner.memory import MASTERED, remembered
from studypath.learner.state import coverage_of
from studypath.platform.teaching.atlas import Atlas, Outline
from studypath.store.database import Connection, Row
from studypath.store.events import MICROSECONDS
from studypath.store.statements import opted_out

_KEPT, _FRESH_SECONDS, _IDS_A_QUERY = 16, 600, 10_000

_ROSTER = """
    SELECT learners.id, role FROM members JOIN learners ON learners.seq = members.learner
    WHERE resource = (SELECT seq FROM resources WHERE id = ?) ORDER BY members.seq
"""
_EVENTS = """
    SELECT events.seq, learners.id, resources.id, microseconds, actions.id, progress, score FROM events
    CROSS JOIN learners CROSS JOIN resources CROSS JOIN actions
    WHERE events.seq > ? AND events.resource IN ({}) AND learners.seq = events.learner
        AND resources.seq = events.resource AND actions.seq = events.action
"""


@dataclass(frozen=True, eq=False)
class ClassMastery:
    learners: list[str]
    concepts: list[str]
    levels: Sparse
    """Learners by concepts."""

    @cached_property
    def mastered(self) -> Sparse:
        return self.levels.where(self.levels.values >= MASTERED).with_values(1)

    @cached_property
    def means(self) -> Floats:
        """Of each concept, over the whole class."""
        return self.levels.column_sums() / np.float32(max(len(self.learners), 1))

    @cached_property
    def by_name(self) -> Ints:
        return np.array(sorted(range(len(self.learners)), key=lambda row: self.learners[row].casefold()), int)


@dataclass(frozen=True)
class _Kept:
    mastery: ClassMastery
    opted_out: set[str]
    last_event: int
    time: float


class Classes:
    """Keeps the classes last asked for, until the course changes or one of them does something in it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[object, str], _Kept] = {}
        self._lock = threading.Lock()

    def of(self, atlas: Atlas, outline: Outline, now: float) -> ClassMastery:
        key = atlas.model.head, outline.course
        with self._lock:
            kept = self._kept.pop(key, None)
        with atlas.store.database.transaction() as connection:
            last = connection.next_number("events") - 1
            out = opted_out(connection)
            if kept is None or kept.opted_out != out or not _still_true(connection, kept, outline, last, now):
                roster, events = roster_of(connection, outline.course), _events(connection, outline, 0)
                roster = {learner: role for learner, role in roster.items() if learner not in out}
                events = [event for event in events if event[1] not in out]
                kept = _Kept(_mastery(atlas, outline, roster, events, now), out, last, now)
        with self._lock:
            self._kept[key] = _Kept(kept.mastery, out, last, kept.time)
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        return kept.mastery


def roster_of(connection: Connection, course: str) -> dict[str, str]:
    """The role of each member."""
    return dict(connection.rows(_ROSTER, (course,)))


def _still_true(connection: Connection, kept: _Kept, outline: Outline, last: int, now: float) -> bool:
    if now - kept.time > _FRESH_SECONDS or last < kept.last_event or _events(connection, outline, kept.last_event):
        return False
    # An erased learner goes at once.
    learners = [(learner,) for learner in kept.mastery.learners]
    return len(connection.find("learners", ("seq",), ("id",), learners)) == len(learners)


def _events(connection: Connection, outline: Outline, after: int) -> list[Row]:
    numbers = [seq for (seq,) in connection.find("resources", ("seq",), ("id",), [(id,) for id in outline.resources])]
    batches = (numbers[first : first + _IDS_A_QUERY] for first in range(0, len(numbers), _IDS_A_QUERY))
    queries = (connection.rows(_EVENTS.format(",".join("?" * len(batch))), (after, *batch)) for batch in batches)
    return sorted(row for rows in queries for row in rows)


def _mastery(atlas: Atlas, outline: Outline, roster: dict[str, str], events: list[Row], now: float) -> ClassMastery:
    import polars as pl

    from studypath.data.tables import SCHEMAS, Tables

    catalogue, course, concepts = atlas.catalogue, outline.course, list(outline.concepts)
    closed = catalogue.closed[outline.resources[course]]
    joined = {row[1] for row in events if not closed or (row[2], row[4]) == (course, "enrol")}
    learners = {one for one in (*roster, *joined) if roster.get(one, LEARNER_ROLE) == LEARNER_ROLE}
    if not learners:
        return ClassMastery([], concepts, Sparse.one_per_row(np.zeros(0, int), 0, len(concepts)))
    rows = [
        (learner, resource, None if time is None else time / MICROSECONDS, *rest, None, None)
        for _, learner, resource, time, *rest in events
        if learner in learners
    ]
    listed = [(learner, course, LEARNER_ROLE) for learner in roster if learner in learners]
    tables = Tables(
        members=pl.DataFrame(listed, SCHEMAS["members"], orient="row"),
        events=pl.DataFrame(rows, SCHEMAS["events"], orient="row"),
    )
    activity = Activity.from_tables(tables, catalogue, atlas.model.recommender.top_rating)
    # The concepts are the first nodes of a curriculum that holds only this course's facts.
    things, taught = atlas.graph.load(concepts), [fact for facts in outline.concepts.values() for fact in facts]
    own = KnowledgeGraph(things.resources, {id: things.concepts[id] for id in concepts}, taught)
    levels = remembered(coverage_of(curriculum_of(own, catalogue), catalogue), activity.histories, now).levels
    levels = levels.where((levels.columns < len(concepts)) & (levels.values > 0))
    shape = len(activity.learners), len(concepts)
    return ClassMastery(
        activity.learners, concepts, Sparse.from_entries(levels.rows, levels.columns, levels.values, shape)
    )
