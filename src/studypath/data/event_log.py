"""A platform's members and events with numbers in place of ids, handed out in parts that are small to work on."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from studypath.data.feedback import ON_ROSTER, Logged
from studypath.data.tables import Tables

EVENTS_AT_ONCE = 500_000
_MOST_PARTS = 200
"""Each part takes a pass over one byte for every event."""


class EventLog:
    """A membership counts as an enrolment that comes before all events. Numbers follow first appearance."""

    def __init__(self, tables: Tables, resources: Mapping[str, int]) -> None:
        self.learners: dict[str, int] = {}
        self._actions: dict[str, int] = {}
        enrolments = tables.members.select("learner", "resource", action=pl.lit(ON_ROSTER))
        numbered = [
            rows.with_columns(
                _numbered(rows["learner"], lambda id: self.learners.setdefault(id, len(self.learners))),
                _numbered(rows["action"], lambda id: self._actions.setdefault(id, len(self._actions))),
                _numbered(rows["resource"], lambda id: resources.get(id, -1)),
            )
            for rows in (enrolments, tables.events.drop("id", strict=False))
        ]
        self._rows = pl.concat(numbered, how="diagonal")

    def ratings(self) -> np.ndarray:
        return self._rows["score"].filter(self._rows["action"] == self._actions.get("rate", -1)).to_numpy()

    def as_arrived(self) -> Iterator[Logged]:
        return map(self._logged, self._rows.iter_slices(EVENTS_AT_ONCE))

    def by_learners(self) -> Iterator[tuple[Logged, int, dict[int, str]]]:
        """For each run of learners: their events, with the first learner as 0; their count; the queries by event."""
        learner = self._rows["learner"].to_numpy()
        size = max(EVENTS_AT_ONCE, len(learner) // _MOST_PARTS + 1)
        runs = np.bincount(learner, minlength=len(self.learners)).cumsum() // size
        bounds = [0, *(np.flatnonzero(np.diff(runs)) + 1).tolist(), len(runs)]
        part_of = np.arange(len(bounds) - 1, dtype=np.uint8).repeat(np.diff(bounds))[learner]
        del learner
        for part, (first, stop) in enumerate(pairwise(bounds)):
            rows = self._rows.filter(pl.Series(part_of == part)).with_columns(pl.col("learner") - first)
            queries = rows.select("query").with_row_index().filter(pl.col("query") != "")
            yield self._logged(rows), stop - first, dict(queries.iter_rows())

    def _logged(self, rows: pl.DataFrame) -> Logged:
        return Logged(list(self._actions), *(rows[name].to_numpy() for name in Logged._fields[1:]))


def _numbered(ids: pl.Series, number_of: Callable[[Any], int]) -> pl.Series:
    """`number_of` is asked once for each distinct id, in order of first appearance."""
    ids = ids if ids.dtype == pl.Enum else ids.cast(pl.Categorical)
    distinct = ids.unique(maintain_order=True)
    codes, rows = (series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy() for series in (distinct, ids))
    numbers = np.zeros(codes.max(initial=0) + 2, np.int32)
    numbers[codes] = [number_of(id) for id in distinct.to_list()]
    return pl.Series(ids.name, numbers[rows])
