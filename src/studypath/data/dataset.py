"""Everything that fitting needs, indexed: the catalogue, its text, and each learner's history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, in_parallel
from studypath.data.catalogue import Catalogue
from studypath.data.collector import collector_paused
from studypath.data.feedback import ON_ROSTER, Logged, interpret, top_rating
from studypath.data.histories import Histories, Said, event_order
from studypath.data.records import LEARNER_ROLE, Event, Link, Member, Resource, Statement
from studypath.data.segments import Segment
from studypath.data.study import learning_of, with_habits

if TYPE_CHECKING:
    import polars as pl

    from studypath.data.tables import Tables

_SEARCH_LIFE = 5
"""A search says what a learner wants until they have had this many further events."""


@dataclass(frozen=True)
class Activity:
    """The histories of named learners, over one catalogue."""

    learners: list[str]
    histories: Histories
    staff: Flags
    """Members who teach or assist and study nowhere. What they open says nothing about learners."""
    top_rating: float
    catalogue: Catalogue
    """The one that was given, with the platform's habits of logging."""

    @staticmethod
    def from_tables(tables: "Tables", catalogue: Catalogue, top: float | None = None) -> "Activity":
        """A membership counts as an enrolment that comes before all events.

        Without `top`, the scale of ratings and the habits of logging are read from these tables.
        """
        from studypath.data.event_log import EventLog

        log, said = EventLog(tables, catalogue.index), dict[str, list[Statement]]()
        for statement in map(Statement._make, tables.statements.iter_rows()):
            said.setdefault(statement.learner, []).append(statement)
            log.learners.setdefault(statement.learner, len(log.learners))
        if top is None:
            top, catalogue = top_rating(log.ratings()), with_habits(catalogue, log.as_arrived())
        histories = Histories.joined(in_parallel(lambda part: _histories(catalogue, top, *part), log.by_learners()))
        learners = list(log.learners)
        rows = {row: _said(said[name], catalogue) for row, name in enumerate(learners) if name in said}
        histories, staff = replace(histories, statements=rows), set(tables.staff())
        return Activity(learners, histories, np.array([name in staff for name in learners], bool), top, catalogue)


@dataclass(frozen=True)
class Dataset:
    catalogue: Catalogue
    resources: list[Resource]
    """The full records, text included, in the catalogue's order."""
    activity: Activity
    histories: Histories
    """The histories to learn from."""
    segments: dict[str, list[Segment]] = field(default_factory=dict)
    """The lectures' content by resource id, for a model that reads each modality apart."""

    def __post_init__(self) -> None:
        # A catalogue that is made anew from a richer graph keeps what the activity showed of the platform.
        if (seen := self.activity.catalogue).full_marks is not self.catalogue.full_marks:
            catalogue = replace(self.catalogue, full_marks=seen.full_marks, logging_depth=seen.logging_depth)
            object.__setattr__(self, "catalogue", catalogue)

    @staticmethod
    @collector_paused()
    def from_tables(tables: "Tables") -> "Dataset":
        import polars as pl

        listed = tables.resources.with_columns(pl.col("visible").fill_null(True))
        resources = {row[0]: Resource(*row) for row in listed.iter_rows()}
        for table in (tables.members, tables.events):
            for name in table["resource"].drop_nulls().unique(maintain_order=True):
                resources.setdefault(name, Resource(name))
        records = list(resources.values())
        catalogue = Catalogue().updated(
            records,
            list(map(Link._make, zip(*map(_shared_values, tables.links), strict=True))),
            tables.members.filter(role=LEARNER_ROLE)["resource"].unique(),
            dict(tables.concepts.select("id", "name").iter_rows()),
        )
        # Statements are left out, since an evaluation would see those that were made after its cut.
        activity = Activity.from_tables(replace(tables, statements=tables.statements.clear()), catalogue)
        return Dataset(catalogue, records, activity, activity.histories.take(np.flatnonzero(~activity.staff)))

    def with_histories(self, histories: Histories) -> "Dataset":
        return replace(self, histories=histories)


def history_of(
    events: Sequence[Event], memberships: Sequence[Member], catalogue: Catalogue, top: float,
    statements: Sequence[Statement] = (),
) -> Histories:  # fmt: skip
    """One learner's history, exactly as `Activity.from_tables` would give it."""
    events = [*(Event(member.learner, member.resource, action=ON_ROSTER) for member in memberships), *events]
    _, ids, times, done, shares, marks, typed, _ = zip(*events, strict=True) if events else [()] * len(Event._fields)
    actions = {name: number for number, name in enumerate(dict.fromkeys(done))}
    action = np.fromiter(map(actions.__getitem__, done), np.int32)
    resource = np.fromiter(map(catalogue.index.get, ids, repeat(-1)), np.int32)
    time, progress, score = np.array([times, shares, marks], float)
    queries = {number: query for number, query in enumerate(typed) if query}
    logged = Logged(list(actions), np.zeros(len(events), np.int32), resource, time, action, progress, score)
    history = _histories(catalogue, top, logged, 1, queries)
    return replace(history, statements={0: _said(statements, catalogue)}) if statements else history


def _shared_values(column: "pl.Series") -> list[Any]:
    """Equal values are one object, since a million links name the same few relations and ends."""
    distinct: dict[Any, Any] = {}
    return [distinct.setdefault(value, value) for value in column]


def _said(statements: Iterable[Statement], catalogue: Catalogue) -> Sequence[Said]:
    return [Said(stance, catalogue.graph.index.get(subject, -1), time) for _, stance, subject, time in statements]


def _histories(
    catalogue: Catalogue, top: float, events: Logged, learner_count: int, queries: dict[int, str]
) -> Histories:
    actions, learner, resource, time, action, progress, score = events.on_known_resources()
    feedback = interpret(actions, action, progress, score, top)
    learning = learning_of(catalogue, resource, actions, action, feedback.progress, score)
    histories = Histories.from_events(learner, resource, time, feedback, learner_count, len(catalogue), learning)
    return replace(histories, searches=_live_searches(events.learner, events.time, queries)) if queries else histories


def _live_searches(learner: Ints, time: Floats, queries: dict[int, str]) -> dict[int, str]:
    """Each learner's latest query, where it is among their last few events."""
    order = event_order(learner, time)
    later_events = learner[order].searchsorted(learner[order], "right") - 1 - np.arange(len(order))
    live = order[later_events < _SEARCH_LIFE].tolist()
    return {int(learner[event]): queries[event] for event in live if event in queries}
