"""What each learner of a course has mastered of its concepts, going by their work in that course alone."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Activity
from studypath.data.records import LEARNER_ROLE
from studypath.data.sparse import Sparse
from studypath.graph.curriculum import curriculum_of
from studypath.graph.knowledge import KnowledgeGraph
from studypath.learner.memory import MASTERED, remembered
from studypath.learner.state import coverage_of
from studypath.platform.teaching.atlas import Atlas, Outline
from studypath.store.database import Connection
from studypath.store.events import MICROSECONDS, last_number
from studypath.store.statements import opted_out

if TYPE_CHECKING:
    import polars as pl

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
    catalogue: Catalogue
    outline: Outline
    events: "pl.DataFrame"
    last_event: int
    time: float
    """When all the events were last read."""
    opted_out: set[str]
    mastery: ClassMastery


class Classes:
    """Keeps the classes last asked for, with their events: no index finds a course's events, only the latest ones."""

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._lock = threading.Lock()

    def of(self, atlas: Atlas, outline: Outline, now: float) -> ClassMastery:
        with self._lock:
            kept = self._kept.pop(outline.course, None)
        with atlas.store.database.transaction() as connection:
            last, out = last_number(connection), opted_out(connection)
            if kept and (kept.catalogue is not atlas.catalogue or not _still_true(connection, kept, last, now)):
                kept = None
            events = _events(connection, outline, kept.last_event if kept else 0)
            if kept and (kept.outline, kept.opted_out, events.height) == (outline, out, 0):
                kept = replace(kept, last_event=last)
            else:
                events = kept.events.vstack(events).rechunk() if kept else events
                mastery = _mastery(atlas, outline, roster_of(connection, outline.course), out, events, now)
                kept = _Kept(atlas.catalogue, outline, events, last, kept.time if kept else now, out, mastery)
        with self._lock:
            self._kept[outline.course] = kept
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        return kept.mastery


def roster_of(connection: Connection, course: str) -> dict[str, str]:
    """The role of each member."""
    return dict(connection.rows(_ROSTER, (course,)))


def _still_true(connection: Connection, kept: _Kept, last: int, now: float) -> bool:
    if now - kept.time > _FRESH_SECONDS or last < kept.last_event:
        return False
    # An erased learner goes at once.
    learners = [(learner,) for learner in {*kept.mastery.learners, *kept.events["learner"].unique()}]
    return len(connection.find("learners", ("seq",), ("id",), learners)) == len(learners)


def _events(connection: Connection, outline: Outline, after: int) -> "pl.DataFrame":
    import polars as pl

    from studypath.data.tables import SCHEMAS

    numbers = [seq for (seq,) in connection.find("resources", ("seq",), ("id",), [(id,) for id in outline.resources])]
    batches = (numbers[first : first + _IDS_A_QUERY] for first in range(0, len(numbers), _IDS_A_QUERY))
    queries = (connection.rows(_EVENTS.format(",".join("?" * len(batch))), (after, *batch)) for batch in batches)
    rows = [
        (learner, resource, None if time is None else time / MICROSECONDS, *rest, None, None)
        for _, learner, resource, time, *rest in sorted(row for rows in queries for row in rows)
    ]
    return pl.DataFrame(rows, SCHEMAS["events"], orient="row")


def _mastery(
    atlas: Atlas, outline: Outline, roster: dict[str, str], out: set[str], events: "pl.DataFrame", now: float
) -> ClassMastery:
    import polars as pl

    from studypath.data.tables import SCHEMAS, Tables

    catalogue, course, concepts = atlas.catalogue, outline.course, list(outline.concepts)
    joining = events.filter(resource=course, action="enrol") if catalogue.closed[outline.resources[course]] else events
    learners = {one for one in (*roster, *joining["learner"].unique()) if roster.get(one, LEARNER_ROLE) == LEARNER_ROLE}
    if not (learners := learners - out):
        return ClassMastery([], concepts, Sparse.one_per_row(np.zeros(0, int), 0, len(concepts)))
    listed = [(learner, course, LEARNER_ROLE) for learner in roster if learner in learners]
    tables = Tables(
        members=pl.DataFrame(listed, SCHEMAS["members"], orient="row"),
        events=events.filter(pl.col("learner").is_in(list(learners))),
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
