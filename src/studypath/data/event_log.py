"""A platform's members and events with numbers in place of ids, handed out in parts that are small to work on."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from studypath.data.arrays import Floats, Ints
from studypath.data.feedback import ON_ROSTER, Logged
from studypath.data.tables import Tables, empty

EVENTS_AT_ONCE = 500_000
_MOST_PARTS = 200
"""Each part takes a pass over a small number for every event."""


class _Table:
    """Numbers its ids a part at a time, so that no second copy of a whole column is kept."""

    def __init__(self, rows: pl.DataFrame, numberers: Mapping[str, Callable[[Any], int]]) -> None:
        """A column's numberer is asked once for each distinct id, in order of first appearance."""
        self.rows = rows.cast({name: pl.Categorical for name in numberers if rows.schema[name] != pl.Enum})
        self._numbers = {}
        for name, number_of in numberers.items():
            distinct = self.rows[name].unique(maintain_order=True)
            codes = _codes(distinct)
            self._numbers[name] = np.zeros(codes.max(initial=0) + 2, np.int32)
            self._numbers[name][codes] = [number_of(id) for id in distinct.to_list()]

    def column(self, rows: pl.DataFrame, name: str) -> Any:
        return self._numbers[name][_codes(rows[name])] if name in self._numbers else rows[name].to_numpy()


def _codes(ids: pl.Series) -> Ints:
    return ids.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()


class EventLog:
    """A membership counts as an enrolment that comes before all events. Numbers follow first appearance."""

    def __init__(self, tables: Tables, resources: Mapping[str, int]) -> None:
        learners, actions = dict[str, int](), dict[str, int]()
        numberers = {
            "learner": lambda id: learners.setdefault(id, len(learners)),
            "action": lambda id: actions.setdefault(id, len(actions)),
            "resource": lambda id: resources.get(id or "", -1),
        }
        enrolments = tables.members.select("learner", "resource", action=pl.lit(ON_ROSTER))
        enrolments = pl.concat([empty("events"), enrolments], how="diagonal_relaxed")
        self._tables = [_Table(rows.drop("id", strict=False), numberers) for rows in (enrolments, tables.events)]
        self.learners, self._actions = learners, list(actions)

    def ratings(self) -> Floats:
        events = self._tables[-1].rows
        return events["score"].filter(events["action"] == "rate").to_numpy() if "rate" in self._actions else np.zeros(0)

    def as_arrived(self) -> Iterator[Logged]:
        for table in self._tables:
            for rows in table.rows.iter_slices(EVENTS_AT_ONCE):
                yield self._logged([(table, rows)])

    def by_learners(self) -> Iterator[tuple[Logged, int, dict[int, str]]]:
        """For each run of learners: their events, with the first learner as 0; their count; the queries by event."""
        bounds, parts_of = self._runs()
        for part, (first, stop) in enumerate(pairwise(bounds)):
            chosen = [(table, table.rows.filter(part_of == part)) for table, part_of in parts_of]
            logged, ((_, enrolments), (_, events)) = self._logged(chosen), chosen
            queries = events.select("query").with_row_index(offset=enrolments.height).filter(pl.col("query") != "")
            yield logged._replace(learner=logged.learner - first), stop - first, dict(queries.iter_rows())

    def _runs(self) -> tuple[list[int], list[tuple[_Table, pl.Series]]]:
        """The learners at which runs begin and end, and for each table the run of each row."""
        learners = [table.column(table.rows, "learner") for table in self._tables]
        counts = np.add(*(np.bincount(learner, minlength=len(self.learners)) for learner in learners))
        runs = counts.cumsum() // max(EVENTS_AT_ONCE, counts.sum() // _MOST_PARTS + 1)
        bounds = [0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), len(runs)]
        part_of = np.arange(len(bounds) - 1, dtype=np.int16).repeat(np.diff(bounds))
        return bounds, [(table, pl.Series(part_of[own])) for table, own in zip(self._tables, learners, strict=True)]

    def _logged(self, parts: list[tuple[_Table, pl.DataFrame]]) -> Logged:
        columns = (np.concatenate([table.column(rows, name) for table, rows in parts]) for name in Logged._fields[1:])
        return Logged(self._actions, *columns)
