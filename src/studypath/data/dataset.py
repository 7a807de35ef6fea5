"""Everything that fitting needs, indexed: the catalogue, its text, and each learner's history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.feedback import ON_ROSTER, interpret, top_rating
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
        import polars as pl

        names = pl.col("learner", "resource", "action").cast(pl.Categorical)
        enrolments = tables.members.select("learner", "resource", action=pl.lit(ON_ROSTER)).with_columns(names)
        events = pl.concat([enrolments, tables.events.with_columns(names)], how="diagonal")
        learners, learner = _factorised(events["learner"])
        actions, action = _factorised(events["action"])
        resources, resource = _factorised(events["resource"])
        resource = np.array([catalogue.index.get(name, -1) for name in resources], np.int32)[resource]
        time, progress, score = (events[name].to_numpy() for name in ("time", "progress", "score"))
        if top is None:
            top = top_rating(score[np.array([name == "rate" for name in actions], bool)[action]])
            known = resource >= 0
            catalogue = with_habits(catalogue, resource[known], actions, action[known], progress[known], score[known])
        said: dict[str, list[Statement]] = {}
        for statement in map(Statement._make, tables.statements.iter_rows()):
            said.setdefault(statement.learner, []).append(statement)
        learners = list(dict.fromkeys([*learners, *said])) if said else learners
        queries = dict(events.select("query").with_row_index().filter(pl.col("query") != "").iter_rows())
        histories = _histories(
            catalogue, top, len(learners), learner, resource, time, actions, action, progress, score, queries
        )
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
            [Link(*row) for row in tables.links.iter_rows()],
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
    actions: dict[str, int] = {}
    action = np.array([actions.setdefault(event.action, len(actions)) for event in events], np.int32)
    resource = np.array([catalogue.index.get(event.resource or "", -1) for event in events], np.int32)
    time, progress, score = np.array([(e.time, e.progress, e.score) for e in events], float).reshape(-1, 3).T
    queries = {number: event.query for number, event in enumerate(events) if event.query}
    learner = np.zeros(len(events), np.int32)
    history = _histories(catalogue, top, 1, learner, resource, time, list(actions), action, progress, score, queries)
    return replace(history, statements={0: _said(statements, catalogue)}) if statements else history


def _said(statements: Iterable[Statement], catalogue: Catalogue) -> Sequence[Said]:
    return [Said(stance, catalogue.graph.index.get(subject, -1), time) for _, stance, subject, time in statements]


def _factorised(column: "pl.Series") -> tuple[list[str], Ints]:
    """The distinct values in order of first appearance, and each row's place among them."""
    distinct = column.unique(maintain_order=True)
    codes, rows = (series.to_physical().cast(int).fill_null(-1).to_numpy() for series in (distinct, column))
    places = np.zeros(codes.max(initial=0) + 2, np.int32)
    places[codes] = np.arange(len(codes))
    return distinct.to_list(), places[rows]


def _histories(
    catalogue: Catalogue, top: float, learner_count: int, learner: Ints, resource: Ints, time: Floats,
    actions: Sequence[str], action: Ints, progress: Floats, score: Floats, queries: dict[int, str],
) -> Histories:  # fmt: skip
    known = resource >= 0
    resource, action, score = resource[known], action[known], score[known]
    feedback = interpret(actions, action, progress[known], score, top)
    learning = learning_of(catalogue, resource, actions, action, feedback.progress, score)
    histories = Histories.from_events(
        learner[known], resource, time[known], feedback, learner_count, len(catalogue), learning
    )
    return replace(histories, searches=_live_searches(learner, time, queries)) if queries else histories


def _live_searches(learner: Ints, time: Floats, queries: dict[int, str]) -> dict[int, str]:
    """Each learner's latest query, where it is among their last few events."""
    order = event_order(learner, time)
    later_events = learner[order].searchsorted(learner[order], "right") - 1 - np.arange(len(order))
    live = order[later_events < _SEARCH_LIFE].tolist()
    return {int(learner[event]): queries[event] for event in live if event in queries}
