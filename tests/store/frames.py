"""Builds the frames that readers would hand to the store."""

import polars as pl

from studypath.data.tables import SCHEMAS


def frame(table, **columns):
    return pl.DataFrame(columns, schema={name: SCHEMAS[table][name] for name in columns})


def events_frame(events):
    """One file of events, with their repeats numbered."""
    rows = pl.DataFrame([tuple(event) for event in events], SCHEMAS["events"], orient="row")
    return rows.with_columns(repeat=pl.int_range(pl.len(), dtype=pl.Int64).over(rows.columns))


def add(store, table, **columns):
    with store.writing() as writer:
        return writer.add(table, frame(table, **columns))


def add_events(store, events):
    with store.writing() as writer:
        return writer.add("events", events_frame(events))


def stored_events(store):
    return store.snapshot().tables.events.rows()
