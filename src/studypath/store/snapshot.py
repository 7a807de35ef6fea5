"""Reads the whole database, or the latest learners' part of it, into data frames."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from studypath.data.records import OPTS_OUT, Member
from studypath.data.tables import SCHEMAS, SEGMENTS, STATEMENTS, TRAITS, Tables
from studypath.store import statements
from studypath.store.database import Connection, quoted
from studypath.store.event_reading import read_events
from studypath.store.forgetting import among
from studypath.store.merge import LIST_COLUMNS
from studypath.store.traits import with_estimated_level

ROWS_PER_READ = 250_000
NUMBERS_PER_READ = 10_000

_JOINED_TO_OTHERS = "SELECT seq FROM resources WHERE id IN (SELECT id FROM resource_aliases)"
_OPTED_OUT = f"SELECT learner FROM statements WHERE stance = '{OPTS_OUT}'"
_OLDEST_OF_LAST = "SELECT seq FROM events ORDER BY seq DESC LIMIT 1 OFFSET ?"
_ACTIVE = "SELECT DISTINCT learner + 0 FROM events WHERE seq > ?"
"""The sum keeps the planner from reading the learners' whole index."""
_NUMBER, _TEXT = pl.Int64(), pl.String()
_IDS = {"seq": _NUMBER, "id": _TEXT}
_MEMBERS = {"learner": _NUMBER, "resource": _NUMBER, "role": _TEXT}
_NAMED = ("learner", "resource", "action")


class _Ids:
    """Turns row numbers back into ids."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._ids = rows["id"].rechunk()
        numbers = rows["seq"].to_numpy()
        positions = np.zeros(numbers.max(initial=0) + 1, np.uint32)
        positions[numbers] = np.arange(len(numbers))
        self._positions = pl.Series(positions)

    def enumerated(self) -> "_Ids":
        """From now on it gives an `Enum`, which takes a quarter of the room."""
        self._ids = self._ids.cast(pl.Enum(self._ids))
        return self

    def of(self, numbers: pl.Series) -> pl.Series:
        return self._ids.gather(self._positions.gather(numbers))


def read_tables(connection: Connection, *, lean: bool, most_events: int | None) -> Tables:
    resources = _read(connection, "resources", {"seq": _NUMBER, "place": _NUMBER, **SCHEMAS["resources"]})
    ids = {name: _Ids(resources if name == "resource" else _read(connection, f"{name}s", _IDS)) for name in _NAMED}
    joined = [seq for (seq,) in connection.rows(_JOINED_TO_OTHERS)]
    tables = replace(
        _without_events(connection, ids),
        resources=resources.filter(~pl.col("seq").is_in(joined))
        .sort("place", "seq", nulls_last=True)
        .drop("seq", "place"),
        concepts=_read(connection, "concepts", SCHEMAS["concepts"]),
        links=_read(connection, "links", SCHEMAS["links"]),
        segments=_named(_read(connection, "segments", {**SEGMENTS, "resource": _NUMBER}), ids),
        traits=_named(_read(connection, "traits", {**TRAITS, "resource": _NUMBER}), ids),
    )
    left_out = [learner for (learner,) in connection.rows(_OPTED_OUT)]
    oldest = connection.rows(_OLDEST_OF_LAST, (most_events - 1,)) if most_events else []
    events = _all_events(connection, ids, left_out, lean, oldest[0][0] if oldest else None)
    return replace(tables.without_opted_out(), events=events)


def read_everyone(connection: Connection) -> Tables:
    ids = {name: _Ids(_read(connection, f"{name}s", _IDS)) for name in _NAMED}
    return replace(_without_events(connection, ids), events=_all_events(connection, ids, [], lean=True))


def _without_events(connection: Connection, ids: Mapping[str, _Ids]) -> Tables:
    """Members and statements."""
    said = pl.DataFrame(statements.read_all(connection), STATEMENTS, orient="row")
    return Tables(members=_named(_read(connection, "members", _MEMBERS), ids), statements=said)


def read_latest(connection: Connection, after: int) -> tuple[Tables, Tables]:
    """The events and members of the learners who have events above a mark: without those events, and with them."""
    active = {learner for (learner,) in connection.rows(_ACTIVE, (after,))}
    learners = sorted(
        active - {learner for (learner,) in among(connection, _OPTED_OUT + " AND learner IN ({})", active)}
    )
    if not learners:
        return Tables(), Tables()
    events = _events_of(connection, learners)
    listed = sorted(
        among(connection, f"SELECT seq, {quoted(Member._fields)} FROM members WHERE learner IN ({{}})", learners)
    )
    members = pl.DataFrame([row[1:] for row in listed], _MEMBERS, orient="row")
    rows = pl.concat([events.select(_NAMED), members.drop("role")], how="diagonal")
    ids = {name: _some_ids(connection, f"{name}s", rows[name].drop_nulls().unique().to_list()) for name in _NAMED}
    now = Tables(members=_named(members, ids), events=_named(events, ids).select(SCHEMAS["events"].names()))
    return replace(now, events=now.events.filter(events["seq"] <= after)), now


def _events_of(connection: Connection, learners: Collection[int]) -> pl.DataFrame:
    """By number, so that each page of the table is fetched once, and not once for each learner who is on it."""
    rows = among(connection, "SELECT seq FROM events WHERE learner IN ({})", learners)
    numbers = np.sort(np.fromiter((seq for (seq,) in rows), np.int64))
    groups = (numbers[start : start + NUMBERS_PER_READ].tolist() for start in range(0, len(numbers), NUMBERS_PER_READ))
    return pl.concat([read_events(connection, f"seq IN ({','.join(map(str, group))})") for group in groups])


def _some_ids(connection: Connection, table: str, numbers: Collection[int]) -> _Ids:
    rows = among(connection, f"SELECT seq, id FROM {table} WHERE seq IN ({{}})", numbers)
    return _Ids(pl.DataFrame(list(rows), _IDS, orient="row"))


def _named(rows: pl.DataFrame, ids: Mapping[str, _Ids]) -> pl.DataFrame:
    return rows.with_columns(**{name: ids[name].of(rows[name]) for name in ids if name in rows})


def _all_events(
    connection: Connection, ids: Mapping[str, _Ids], left_out: list[int], lean: bool, first: int | None = None
) -> pl.DataFrame:
    columns = [name for name in SCHEMAS["events"] if not (lean and name == "id")]
    if lean:
        ids = {name: one.enumerated() for name, one in ids.items()}
    parts, nulls = [], dict[str, pl.Series]()
    for where in _ranges(connection, "events", first):
        part = read_events(connection, where, [name for name in columns if name in ("query", "id")])
        part = _named(part.remove(pl.col("learner").is_in(left_out)), ids).select(columns)
        part = part.cast({"query": pl.Categorical}) if lean else part
        # A null takes as much room as a value, so parts share the columns that are all null.
        unused = [column for column in part if not column.count()]
        nulls |= {column.name: column.clear(ROWS_PER_READ) for column in unused if column.name not in nulls}
        parts.append(part.with_columns(nulls[column.name].head(part.height) for column in unused))
    return pl.concat(parts)


def _ranges(connection: Connection, table: str, first: int | None = None) -> Iterator[str]:
    """Conditions that cover the table, from the row numbered `first`. There is always at least one."""
    first = first or connection.value(f"SELECT coalesce(min(seq), 0) FROM {table}")
    for start in range(first, connection.next_number(table), ROWS_PER_READ):
        yield f"seq >= {start} AND seq < {start + ROWS_PER_READ}"


def _read(connection: Connection, table: str, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    lists = [name for name in schema if name in LIST_COLUMNS]
    stored = {**schema, **dict.fromkeys(lists, _TEXT)}
    select = f"SELECT {quoted(schema)} FROM {table} WHERE"
    queries = (with_estimated_level(f"{select} {where} ORDER BY seq") for where in _ranges(connection, table))
    rows = pl.concat([pl.DataFrame(connection.rows(sql), stored, orient="row") for sql in queries])
    return rows.with_columns(pl.col(name).str.json_decode(schema[name]) for name in lists)
