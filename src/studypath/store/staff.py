"""Whose activity is teaching and not learning, by the rosters and by what logs have shown."""

import polars as pl

from studypath.data.records import LEARNER_ROLE
from studypath.store.database import Connection
from studypath.store.row_numbers import RowNumbers

# Two ranges, since `<>` cannot use the index.
_TEACHING = f"""
    WITH teaching (learner, course, everywhere) AS (
        SELECT learner, resources.id, 1 FROM members JOIN resources ON resources.seq = members.resource
        WHERE role < '{LEARNER_ROLE}' OR role > '{LEARNER_ROLE}'
        UNION ALL SELECT learner, course, CASE course WHEN '' THEN 1 ELSE 0 END FROM seen_teaching
    ), staff AS (
        SELECT *, (SELECT count(*) FROM members WHERE learner = teaching.learner AND role = '{LEARNER_ROLE}') AS studies
        FROM teaching
    )
    SELECT id, course, everywhere, studies FROM staff JOIN learners ON learners.seq = staff.learner
    UNION ALL SELECT id, course, everywhere, studies FROM staff JOIN learner_aliases USING (learner)
"""
_COLUMNS = pl.Schema({"learner": pl.String(), "course": pl.String(), "everywhere": pl.Int64(), "studies": pl.Int64()})


class Staff:
    def __init__(self, connection: Connection, numbers: RowNumbers) -> None:
        self._connection, self._numbers = connection, numbers
        self._known: pl.DataFrame | None = None

    def add(self, teaching: pl.DataFrame) -> None:
        """Each `learner` did what only staff do, in a `course` or in an unknown one."""
        seen = teaching.select("learner", pl.col("course").fill_null("")).unique(maintain_order=True)
        rows = seen.with_columns(learner=self._numbers.of("learners", seen["learner"]))
        if self._connection.insert_unseen("seen_teaching", rows):
            self._known = None

    def at_work(self) -> pl.Expr:
        """Whether a row's `learner` is staff in its `course`. Where either is in doubt, a place as a learner wins."""
        if self._known is None:
            self._known = pl.DataFrame(self._connection.rows(_TEACHING), _COLUMNS, orient="row")
        if self._known.is_empty():
            return pl.lit(False)
        learner, place = pl.col("learner"), pl.concat_str("learner", "course", separator="\n")
        only_staff = self._known.filter(studies=0)
        return (
            place.is_in(self._known.select(place).to_series().implode())
            | learner.is_in(only_staff.filter(everywhere=1)["learner"].implode())
            | (pl.col("course").is_null() & learner.is_in(only_staff["learner"].implode()))
        ).fill_null(False)
