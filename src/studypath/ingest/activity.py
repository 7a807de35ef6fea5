"""Turns the acts of any activity log into events: leaves out staff and what is void, and rebuilds progress."""

from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from studypath.data.playback import Kind
from studypath.ingest.report import FileReport
from studypath.readers.base import PROBLEM, Batch
from studypath.readers.platforms.activity.acts import ACTS, STAFF, TEACH, VOID
from studypath.readers.platforms.base import batch_of
from studypath.store import Writer

_KINDS = {kind.name.lower(): int(kind) for kind in Kind}
_ACTION = pl.col("action")
_CONTENT = pl.concat_str("learner", "resource", "action", "time", "position", separator="\n", ignore_nulls=True)


class ActivityLoader:
    """For one reading. What is no plain event it stores itself, and counts in `report` and by resource in `events`."""

    def __init__(self, writer: Writer, report: FileReport, events: Counter[str]) -> None:
        self._signals, self._staff = writer.signals(), writer.staff()
        self._report, self._events = report, events
        self._titled: set[str] = set()

    def plain(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, with those of acts replaced by batches of the plain tables."""
        for batch in batches:
            if batch.table != ACTS:
                yield batch
                continue
            reasons = Counter(batch.reasons)
            acts = self._learning(batch.rows.filter(pl.col(PROBLEM).is_null()), reasons)
            yield from self._titles(acts, batch.done)
            is_signal = _ACTION.is_in(list(_KINDS))
            self._add_signals(acts.filter(is_signal))
            rows = pl.concat([acts.filter(~is_signal), batch.rows.drop_nulls(PROBLEM)])
            yield batch_of("events", rows, reasons=+reasons, done=batch.done)
        self._signals.settle()

    def _learning(self, acts: pl.DataFrame, reasons: Counter[str]) -> pl.DataFrame:
        if voids := acts.filter(_ACTION == VOID)["id"].to_list():
            self._count(len(voids), self._signals.void(voids))
            acts = acts.filter(_ACTION != VOID)
        if not (teaching := acts.filter(_ACTION == TEACH)).is_empty():
            self._staff.add(teaching)
        kept = acts.filter(_ACTION != TEACH, ~self._staff.at_work())
        reasons[STAFF] += acts.height - kept.height
        if voided := self._signals.voided(kept["id"]):
            void = kept["id"].is_in(voided).fill_null(False)
            kept, reasons["voided"] = kept.filter(~void), int(void.sum())
        return kept

    def _titles(self, acts: pl.DataFrame, done: float) -> Iterator[Batch]:
        """Only now, so that what staff alone have opened does not become a resource."""
        named = acts.drop_nulls(["resource", "title"]).unique("resource", keep="first", maintain_order=True)
        rows = [row for row in named.select("title", id="resource").to_dicts() if row["id"] not in self._titled]
        if rows:
            self._titled.update(row["id"] for row in rows)
            yield batch_of("resources", rows, derived=True, done=done)

    def _add_signals(self, acts: pl.DataFrame) -> None:
        if not acts.is_empty():
            moment = acts.with_columns(pl.col("time", "position").mul(1e6).round().cast(pl.Int64, strict=False))
            identity = moment.select(pl.coalesce("id", _CONTENT)).to_series()
            signals = acts.with_columns(kind=_ACTION.replace_strict(_KINDS), identity=identity)
            self._count(acts.height, self._signals.add(signals))
            self._events.update(dict(acts["resource"].value_counts().iter_rows()))

    def _count(self, rows: int, new: int) -> None:
        self._report.accepted += new
        self._report.duplicate += rows - new
