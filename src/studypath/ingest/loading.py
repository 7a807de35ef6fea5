"""Stores the batches of any reader, and keeps count."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator

import polars as pl

from studypath.data.tables import ALIASES
from studypath.ingest.activity import ActivityLoader
from studypath.ingest.admission import admitted
from studypath.ingest.cycles import ACYCLIC_RELATIONS, AcyclicLinks, Describe, describe
from studypath.ingest.lectures.rows import forget_former_files
from studypath.ingest.repeats import RepeatCounter
from studypath.ingest.report import MAX_REJECTIONS, FileReport, IngestReport, Rejection
from studypath.ingest.rosters import KEPT, RosterLoader
from studypath.ingest.unlisted import LinkEnds
from studypath.progress import Progress, silent
from studypath.readers.base import LINE, PROBLEM, Batch, Reading, Remarks, Skipped
from studypath.store import Writer
from studypath.store.aliases import Joined
from studypath.store.merge import Added

_CLOCK_SLACK = 3600
_CHUNKS_COUNTED_AT_ONCE = 20
"""Chunks name the same resources, and each distinct one costs a step in Python."""
_TAKEN = "the alias stands for another already, or both learners have an account"


class Loader:
    def __init__(self, writer: Writer, report: IngestReport, describe_cycle: Describe = describe) -> None:
        self._writer, self._report, self._describe_cycle = writer, report, describe_cycle
        self._acyclic: dict[str, AcyclicLinks] = {}
        self._rosters = RosterLoader(writer)
        self.link_ends = LinkEnds()
        self.files: dict[str, str] = {}
        """The file that each row of a resources table names."""
        self.events: Counter[str] = Counter()
        """How many events named each resource."""
        self._uncounted: list[pl.Series] = []

    def load(self, readings: Iterable[Reading | Skipped], progress: Progress, format: str | None = None) -> None:
        for reading in readings:
            if isinstance(reading, Skipped):
                self._report.skipped.append(reading)
            else:
                report = FileReport(file=reading.name, table=reading.table, format=format)
                self._report.files.append(report)
                self._load(reading, report, progress)

    def settle(self) -> None:
        """Stores what follows from the rosters and dumps so far. Call it after the last reading."""
        if self._rosters.unsettled:
            report, events = FileReport(file="", table=""), self.events.copy()
            self._acyclic.clear()
            self._load(Reading("", "", self._rosters.settle(), Remarks()), report, silent)
            self._report.catalogue_notes += report.notes
            self.events.clear()
            self.events.update(events)

    def _admitted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if batch.table not in KEPT:
                self.settle()
            yield admitted(self._writer.gate, batch)

    def _load(self, reading: Reading, report: FileReport, progress: Progress) -> None:
        repeats, future, soon = RepeatCounter(), 0, time.time() + _CLOCK_SLACK
        batches = self._rosters.plain(self._admitted(reading.batches))
        for batch in ActivityLoader(self._writer, report, self.events).plain(batches):
            if batch.table in ALIASES:
                rows, added = self._join(batch)
            elif batch.table in KEPT:
                rows, added = self._rosters.store(batch, report)
            else:
                rows = self._writer.with_own_ids(batch.table, batch.rows)
                rows = self._reject_cycles(rows) if batch.table == "links" else rows
                sound = rows.filter(pl.col(PROBLEM).is_null()).drop(LINE, PROBLEM)
                if batch.table == "events":
                    sound = sound.with_columns(repeats.number(sound))
                    future += int((sound["time"] > soon).sum())
                added = Added(0, 0, 0) if sound.is_empty() else self._store(batch, sound)
            _count(report, batch, rows.select(LINE, PROBLEM).drop_nulls(PROBLEM), added)
            progress(f"Reading {reading.name}", batch.done)
        self._count_events()
        remarks = reading.remarks
        report.columns, report.unknown_columns = remarks.columns, remarks.unknown_columns
        report.notes = remarks.notes + report.notes
        if future:
            report.notes.append(
                f"Events dated in the future: {future:,}. Each counts as its learner's latest until that time has "
                "passed. Check --timezone and --date-order."
            )
        if report.unknown_columns:
            report.notes.append(f"Unknown columns were not stored: {', '.join(report.unknown_columns)}.")
        if report.rejected > len(report.rejections):
            report.notes.append(f"Only the first {MAX_REJECTIONS:,} of {report.rejected:,} rejected rows are listed.")

    def _store(self, batch: Batch, rows: pl.DataFrame) -> Added:
        if batch.table == "resources" and batch.derived:
            return self._writer.describe_unlisted(rows)
        if batch.table == "events":
            self._uncounted.append(rows["resource"].drop_nulls())
            if len(self._uncounted) >= _CHUNKS_COUNTED_AT_ONCE:
                self._count_events()
        elif "file" in rows:
            files = dict(rows.select("id", "file").iter_rows())
            forget_former_files(self._writer, files)
            self.files |= {id: file for id, file in files.items() if file}
        self.link_ends.see(batch.table, rows)
        return self._writer.add(batch.table, rows)

    def _count_events(self) -> None:
        if self._uncounted:
            self.events.update(dict(pl.concat(self._uncounted).value_counts().iter_rows()))
            self._uncounted.clear()

    def _join(self, batch: Batch) -> tuple[pl.DataFrame, Added]:
        owner = batch.table.removesuffix("_aliases")
        sound = batch.rows.with_row_index("at").filter(pl.col(PROBLEM).is_null())
        outcomes = self._writer.add_aliases(f"{owner}s", sound.select(owner, "alias").rows())
        self._acyclic.clear()
        taken = {at: _TAKEN for at, outcome in zip(sound["at"], outcomes, strict=True) if outcome is Joined.TAKEN}
        return _rejecting(batch.rows, taken), Added(outcomes.count(Joined.NEW), 0, outcomes.count(Joined.KNOWN))

    def _reject_cycles(self, links: pl.DataFrame) -> pl.DataFrame:
        ordered = links.with_row_index("at").filter(
            pl.col(PROBLEM).is_null(), pl.col("relation").is_in(ACYCLIC_RELATIONS)
        )
        causes = {}
        for at, source, relation, target in ordered.select("at", "source", "relation", "target").iter_rows():
            if relation not in self._acyclic:
                self._acyclic[relation] = AcyclicLinks(self._writer.links(relation))
            if cycle := self._acyclic[relation].add(source, target):
                causes[at] = self._describe_cycle(relation, cycle)
        return _rejecting(links, causes)


def _rejecting(rows: pl.DataFrame, causes: dict[int, str]) -> pl.DataFrame:
    return rows.with_columns(rows[PROBLEM].scatter(list(causes), list(causes.values()))) if causes else rows


def _count(report: FileReport, batch: Batch, rejected: pl.DataFrame, added: Added) -> None:
    report.ignored += batch.ignored
    for reason, count in batch.reasons.items():
        report.ignore(reason, count)
    if batch.derived:
        notes = (f"A row of {batch.table} was left out: {cause}." for cause in rejected[PROBLEM][:3])
        report.notes = list(dict.fromkeys([*report.notes, *notes]))[:10]
        return
    listed = rejected.head(MAX_REJECTIONS - len(report.rejections))
    report.rejections += [Rejection(report.file, line, cause) for line, cause in listed.iter_rows()]
    report.rejected += rejected.height
    report.accepted += added.new + added.updated
    report.updated += added.updated
    report.duplicate += added.duplicate
