"""Small tables from tuples and dictionaries."""

import polars as pl

from studypath.data.records import Event, Link, Member, Resource
from studypath.data.tables import SCHEMAS, Tables

_RECORDS = {"events": Event, "links": Link, "members": Member, "resources": Resource}


def tables_of(**tables):
    def frame(name, rows):
        record = _RECORDS[name]
        records = [record(**row) if isinstance(row, dict) else record(*row) for row in rows]
        return pl.DataFrame([row._asdict() for row in records], SCHEMAS[name])

    return Tables(**{name: frame(name, rows) for name, rows in tables.items()})


def pairs_of(pairs):
    return pl.DataFrame(pairs, dict.fromkeys(["learner", "resource"], pl.String), orient="row")
