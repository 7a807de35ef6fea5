"""Reads the whole database into data frames, a bounded range of rows at a time."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from studypath.data.tables import SCHEMAS, SEGMENTS, STATEMENTS, TRAITS, Tables, empty
from studypath.store import statements
from studypath.store.database import MISSING_INTEGER, Connection, quoted
from studypath.store.events import MICROSECONDS
from studypath.store.merge import LIST_COLUMNS
from studypath.store.traits import with_estimated_level

ROWS_PER_READ = 250_000

_IN_RANGE = "seq >= ? AND seq < ?"
_JOINED_TO_OTHERS = "SELECT seq FROM resources WHERE id IN (SELECT id FROM resource_aliases)"
_NUMBER, _TEXT = pl.Int64(), pl.String()
_EVENT_INTEGERS = ("seq", "learner", "resource", "action", "microseconds")
_NULLABLE = ("resource", "microseconds")
_EVENT_DETAILS = {name: SCHEMAS["events"][name] for name in ("progress", "score", "query", "id")}


class _Ids:
    """Turns row numbers back into ids."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._ids = rows["id"].rechunk()
        numbers = rows["seq"].to_numpy()
        positions = np.zeros(numbers.max(initial=0) + 1, np.uint32)
        positions[numbers] = np.arange(len(numbers))
        self._positions = pl.Series(positions)

    def of(self, numbers: pl.Series) -> pl.Series:
        return self._ids.gather(self._positions.gather(numbers))


def read_tables(connection: Connection) -> Tables:
    resources = _read(connection, "resources", {"seq": _NUMBER, "place": _NUMBER, **SCHEMAS["resources"]})
    resource_ids = _Ids(resources)
    learner_ids = _Ids(_read(connection, "learners", {"seq": _NUMBER, "id": _TEXT}))
    action_ids = _Ids(_read(connection, "actions", {"seq": _NUMBER, "id": _TEXT}))
    members = _read(connection, "members", {"learner": _NUMBER, "resource": _NUMBER, "role": _TEXT})
    segments = _read(connection, "segments", {**SEGMENTS, "resource": _NUMBER})
    traits = _read(connection, "traits", {**TRAITS, "resource": _NUMBER})
    events = [
        part.with_columns(
            learner=learner_ids.of(part["learner"]),
            resource=resource_ids.of(part["resource"]),
            action=action_ids.of(part["action"]),
        ).select(SCHEMAS["events"].names())
        for part in _event_parts(connection)
    ]
    joined = [seq for (seq,) in connection.rows(_JOINED_TO_OTHERS)]
    return Tables(
        resources=resources.filter(~pl.col("seq").is_in(joined))
        .sort("place", "seq", nulls_last=True)
        .drop("seq", "place"),
        concepts=_read(connection, "concepts", SCHEMAS["concepts"]),
        links=_read(connection, "links", SCHEMAS["links"]),
        members=members.with_columns(
            learner=learner_ids.of(members["learner"]), resource=resource_ids.of(members["resource"])
        ),
        events=pl.concat(events) if events else empty("events"),
        segments=segments.with_columns(resource=resource_ids.of(segments["resource"])),
        traits=traits.with_columns(resource=resource_ids.of(traits["resource"])),
        statements=pl.DataFrame(statements.read_all(connection), STATEMENTS, orient="row"),
    )


def _ranges(connection: Connection, table: str) -> Iterator[tuple[int, int]]:
    for start in range(1, connection.next_number(table), ROWS_PER_READ):
        yield start, start + ROWS_PER_READ


def _read(connection: Connection, table: str, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    lists = [name for name in schema if name in LIST_COLUMNS]
    stored = {**schema, **dict.fromkeys(lists, _TEXT)}
    sql = with_estimated_level(f"SELECT {quoted(schema)} FROM {table} WHERE {_IN_RANGE} ORDER BY seq")
    parts = [pl.DataFrame(connection.rows(sql, bounds), stored, orient="row") for bounds in _ranges(connection, table)]
    if not parts:
        return pl.DataFrame(schema=schema)
    return pl.concat(parts).with_columns(pl.col(name).str.json_decode(schema[name]) for name in lists)


def _event_parts(connection: Connection) -> Iterator[pl.DataFrame]:
    """The database joins each integer column into one text and Polars parses it, so no Python object is made per row.

    Only events that have a detail, such as a score, are also fetched as rows.
    """
    joined = [connection.as_lines(name, nullable=name in _NULLABLE) for name in _EVENT_INTEGERS]
    integers = f"SELECT {', '.join(joined)} FROM events WHERE {_IN_RANGE}"
    has_detail = " OR ".join(f"{name} IS NOT NULL" for name in _EVENT_DETAILS)
    details = f"SELECT seq, {quoted(_EVENT_DETAILS)} FROM events WHERE {_IN_RANGE} AND ({has_detail})"
    for bounds in _ranges(connection, "events"):
        (texts,) = connection.rows(integers, bounds)
        if texts[0] is None:
            continue
        part = pl.DataFrame([_parse(name, text) for name, text in zip(_EVENT_INTEGERS, texts, strict=True)])
        detailed = pl.DataFrame(connection.rows(details, bounds), {"seq": _NUMBER, **_EVENT_DETAILS}, orient="row")
        part = part.join(detailed, on="seq", how="left").sort("seq")
        # NumPy divides exactly as Python does; Polars multiplies by the reciprocal.
        yield part.with_columns(time=pl.Series(part["microseconds"].to_numpy() / MICROSECONDS, nan_to_null=True))


def _parse(name: str, lines: str) -> pl.Series:
    frame = pl.read_csv(lines.encode(), has_header=False, schema={name: _NUMBER}, null_values=MISSING_INTEGER)
    return frame.to_series()
