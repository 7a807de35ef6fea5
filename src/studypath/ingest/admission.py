"""Rows of erased learners, and events that have expired, count as ignored. Nothing of them is stored or echoed."""

import math
from dataclasses import replace

import polars as pl

from studypath.data.records import LEAVING
from studypath.readers.base import PROBLEM, Batch
from studypath.store.gate import Gate
from studypath.store.suppressions import EVENT, LEARNER

ERASED, EXPIRED = "of erased learners", "older than the retention period"


def admitted(gate: Gate, batch: Batch) -> Batch:
    """Any table with a `learner` column is checked, so that no format can forget to."""
    if "learner" not in batch.rows:
        return batch
    if gate.suppressions:
        batch = _without(batch, _of_erased(gate, batch.rows), ERASED)
    if "time" in batch.rows and gate.horizon > -math.inf:
        leaving = pl.col("action").is_in(LEAVING).fill_null(False) if "action" in batch.rows else pl.lit(False)
        batch = _without(batch, (pl.col("time") < gate.horizon) & ~leaving, EXPIRED)
    return batch


def gate_notes(gate: Gate) -> list[str]:
    notes = [
        f"An alias says that the learner {id!r} is one who was erased. If that is right, erase them too."
        for id in sorted(gate.doubted)[:10]
    ]
    if gate.removed:
        notes.append(
            f"Learners whom an alias showed to be erased ones under a new id: {gate.removed:,}. Their rows that had "
            "been accepted were removed again."
        )
    return notes


def _of_erased(gate: Gate, rows: pl.DataFrame) -> pl.Expr:
    if "alias" in rows:
        barred = gate.follow(rows.filter(pl.col(PROBLEM).is_null()).select("learner", "alias").rows())
        return _among("learner", barred) | _among("alias", barred)
    found = gate.suppressions.find(LEARNER, rows["learner"].drop_nulls().unique())
    erased = _among("learner", {id for id, one in found.items() if one.until == math.inf})
    if found and "time" in rows:
        until = {id: one.until for id, one in found.items()}
        erased |= pl.col("time") < pl.col("learner").replace_strict(until, default=None, return_dtype=pl.Float64)
    if "id" in rows:
        erased |= _among("id", set(gate.suppressions.find(EVENT, rows["id"].cast(pl.String).drop_nulls())))
    return erased


def _among(column: str, ids: set[str]) -> pl.Expr:
    return pl.col(column).cast(pl.String).is_in(pl.Series(list(ids), dtype=pl.String).implode())


def _without(batch: Batch, unwanted: pl.Expr, reason: str) -> Batch:
    rows = batch.rows.remove(unwanted)
    count = 0 if batch.derived else batch.rows.height - rows.height
    return replace(batch, rows=rows, reasons={**batch.reasons, reason: count})
