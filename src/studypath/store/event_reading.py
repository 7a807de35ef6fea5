"""Reads stored events in bulk, with row numbers in place of ids.

The database joins each column into one text and Polars parses it, so no Python object is made per row. Only events
with a rare detail, such as a query, are also fetched as rows.
"""

from collections.abc import Sequence

import polars as pl

from studypath.data.tables import SCHEMAS
from studypath.store.database import MISSING_INTEGER, Connection, quoted
from studypath.store.events import MICROSECONDS

_INTEGERS = {"seq": False, "learner": False, "resource": True, "action": False, "microseconds": True}
"""Each with whether it can be null."""

_USUAL = {"progress": (2.0**-10, 1), "score": (2.0**-3, 128)}
"""SQLite rounds a float that it writes as text. In these ranges, a float times `_scale` is exactly a 64-bit integer."""


def read_events(connection: Connection, where: str, texts: Sequence[str] = ("query", "id")) -> pl.DataFrame:
    """The events that meet a condition, in order of arrival, with their `seq` and those of `texts`."""
    columns = {name: connection.as_lines(name, nullable=nullable) for name, nullable in _INTEGERS.items()}
    for name in _USUAL:
        scaled = f"(CASE WHEN {_is_usual(name)} THEN CAST({name} * {_scale(name)} AS BIGINT) END)"
        columns[name] = connection.as_lines(scaled, nullable=True)
    (lines,) = connection.rows(f"SELECT {', '.join(columns.values())} FROM events WHERE {where}")
    events = pl.DataFrame([_parse(name, text) for name, text in zip(columns, lines, strict=True)])
    events = events.join(_details(connection, where, texts), on="seq", how="left", suffix=" exactly").sort("seq")
    return events.select(
        *("seq", "learner", "resource", "action", *texts),
        *(pl.coalesce(pl.col(name) / _scale(name), f"{name} exactly") for name in _USUAL),
        # NumPy divides exactly as Python does; Polars multiplies by the reciprocal.
        time=pl.Series(events["microseconds"].to_numpy() / MICROSECONDS, nan_to_null=True),
    )


def _details(connection: Connection, where: str, texts: Sequence[str]) -> pl.DataFrame:
    schema = {"seq": pl.Int64(), **{name: SCHEMAS["events"][name] for name in (*_USUAL, *texts)}}
    rare = [*(f"NOT {_is_usual(name)}" for name in _USUAL), *(f"{name} IS NOT NULL" for name in texts)]
    rows = connection.rows(f"SELECT {quoted(schema)} FROM events WHERE {where} AND ({' OR '.join(rare)})")
    return pl.DataFrame(rows, schema, orient="row")


def _is_usual(name: str) -> str:
    low, high = _USUAL[name]
    return f"({name} BETWEEN {low} AND {high} OR {name} = 0)"


def _scale(name: str) -> int:
    return int(2**52 / _USUAL[name][0])


def _parse(name: str, lines: str | None) -> pl.Series:
    if lines is None:
        return pl.Series(name, [], pl.Int64)
    frame = pl.read_csv(lines.encode(), has_header=False, schema={name: pl.Int64}, null_values=MISSING_INTEGER)
    return frame.to_series()
