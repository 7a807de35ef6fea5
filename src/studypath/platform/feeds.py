"""Activity that a platform sends as it happens. It takes the same way as an imported log, so the two never double."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import polars as pl

from studypath.errors import StudypathError
from studypath.ingest.loading import Loader
from studypath.ingest.report import IngestReport
from studypath.progress import silent
from studypath.readers.base import LINE, PROBLEM, Reading, Remarks
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.activity import caliper, documents, xapi
from studypath.readers.platforms.activity.acts import VOID, Act, acts_batch, frame_of
from studypath.store import Store


class Received(NamedTuple):
    ids: list[str]
    report: IngestReport


class _Identified(msgspec.Struct):
    id: str | None = None


def receive_statements(store: Store, body: bytes, id: str | None = None) -> Received:
    """One xAPI statement or an array of them. With `id`, one statement that is to have it."""
    try:
        many = body.lstrip().startswith(b"[")
        texts = msgspec.json.decode(body, type=list[msgspec.Raw]) if many else [msgspec.Raw(body)]
        given = [msgspec.json.decode(text, type=_Identified).id for text in texts]
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise StudypathError("The body must be a statement, or an array of statements, in JSON.") from None
    if id is not None:
        if many or (given[0] or id).lower() != id.lower():
            raise StudypathError("PUT takes one statement, whose id, if it has one, is the statementId.")
        given = [id]
    acts, ids = [], []
    for text, own in zip(texts, given, strict=True):
        found = documents.acts_in(text, xapi.convert)
        act = found[0] if len(found) == 1 else Act(problem="it is no single statement")
        if own and act.action != VOID:
            act.id = documents.event_id(own)
        acts.append(act)
        ids.append(own or (act.action and act.action != VOID and act.id) or documents.content_id(text))
    return Received(ids, _store(store, acts, "Statement"))


def receive_envelope(store: Store, body: bytes) -> IngestReport:
    """A Caliper envelope, or one bare event."""
    return _store(store, documents.acts_in(body, caliper.convert), "Event")


def _store(store: Store, acts: Sequence[Act], noun: str) -> IngestReport:
    """All of them durably, or on an error none."""
    remarks, report = Remarks(), IngestReport()
    batch = acts_batch(frame_of(acts, range(1, len(acts) + 1)), documents.iso_times(noun, ReadOptions(), remarks), 1)
    for line, problem in batch.rows.drop_nulls(PROBLEM).select(LINE, PROBLEM).head(1).iter_rows():
        raise StudypathError(f"{noun} {line}: {problem}. Nothing was stored.")
    batch = replace(batch, rows=batch.rows.with_columns(pl.col("time").fill_null(time.time())))
    with store.writing() as writer:
        Loader(writer, report).load([Reading(noun, "events", iter([batch]), remarks)], silent)
    report.add(report.files[0])
    return report
