"""Feeds what the readers yield to the store, in one transaction, and keeps count."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from studypath.errors import StudypathError
from studypath.ingest.cycles import ACYCLIC_RELATIONS, AcyclicLinks, describe
from studypath.ingest.repeats import RepeatCounter
from studypath.ingest.report import MAX_REJECTIONS, FileReport, IngestReport, Rejection
from studypath.ingest.unlisted import LinkEnds, resources_note
from studypath.progress import Progress, part_of
from studypath.readers.base import LINE, PROBLEM, InputFile, Reading, Skipped
from studypath.readers.columns import header_key
from studypath.readers.finding import find_files
from studypath.readers.options import ReadOptions
from studypath.readers.plain import FORMATS, read_plain
from studypath.readers.scratch import Scratch
from studypath.store import Store, Writer
from studypath.store.sqlite import FILE_NAME


def run(store: Store, paths: Sequence[Path], options: ReadOptions, progress: Progress) -> IngestReport:
    report = IngestReport()
    with Scratch(options.max_unpacked_gb) as scratch:
        found = find_files(paths, scratch, lambda folder: (folder / FILE_NAME).exists())
        report.skipped = [entry for entry in found if isinstance(entry, Skipped)]
        files = [(entry, entry.path.stat().st_size) for entry in found if isinstance(entry, InputFile)]
        total, done = sum(size for _, size in files) or 1, 0
        with store.writing() as writer:
            loader = _Loader(writer)
            for file, size in files:
                for reading in read_plain(file, options, scratch):
                    if isinstance(reading, Skipped):
                        report.skipped.append(reading)
                    else:
                        report.files.append(
                            loader.load(reading, part_of(progress, done / total, (done + size) / total))
                        )
                        report.add(report.files[-1])
                done += size
            _check_request_was_met(report, paths, options)
            report.catalogue_notes = resources_note(writer.unlisted())
    report.catalogue_notes += loader.link_ends.note(store)
    progress("Stored", 1.0)
    return report


def _check_request_was_met(report: IngestReport, paths: Sequence[Path], options: ReadOptions) -> None:
    if not report.files:
        where = f" in {', '.join(map(str, paths))}" if paths else ""
        raise StudypathError(f"No table was found{where}. {FORMATS}")
    # A mistyped --column would otherwise drop a column without a word.
    headers = {
        header_key(header) for file in report.files for header in (*file.columns.values(), *file.unknown_columns)
    }
    for ours, theirs in options.columns.items():
        if header_key(theirs) not in headers:
            raise StudypathError(f"--column {ours}={theirs}: no file has a column {theirs!r}.")


class _Loader:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._acyclic: dict[str, AcyclicLinks] = {}
        self.link_ends = LinkEnds()

    def load(self, reading: Reading, progress: Progress) -> FileReport:
        report = FileReport(file=reading.name, table=reading.table)
        repeats = RepeatCounter()
        for batch in reading.batches:
            rows = self._reject_cycles(batch.rows) if batch.table == "links" else batch.rows
            rejected = rows.select(LINE, PROBLEM).drop_nulls()
            listed = rejected.head(MAX_REJECTIONS - len(report.rejections))
            report.rejections += [Rejection(reading.name, line, cause) for line, cause in listed.iter_rows()]
            report.rejected += rejected.height
            report.ignored += batch.ignored
            sound = rows.filter(pl.col(PROBLEM).is_null()).drop(LINE, PROBLEM)
            if batch.table == "events":
                sound = sound.with_columns(repeats.number(sound))
            self.link_ends.see(batch.table, sound)
            if not sound.is_empty():
                added = self._writer.add(batch.table, sound)
                report.accepted += added.new + added.updated
                report.updated += added.updated
                report.duplicate += added.duplicate
            progress(f"Reading {reading.name}", batch.done)
        remarks = reading.remarks
        report.columns, report.unknown_columns, report.notes = remarks.columns, remarks.unknown_columns, remarks.notes
        if report.unknown_columns:
            report.notes.append(f"Unknown columns were not stored: {', '.join(report.unknown_columns)}.")
        if report.rejected > len(report.rejections):
            report.notes.append(f"Only the first {MAX_REJECTIONS:,} of {report.rejected:,} rejected rows are listed.")
        return report

    def _reject_cycles(self, links: pl.DataFrame) -> pl.DataFrame:
        ordered = links.with_row_index("at").filter(
            pl.col(PROBLEM).is_null(), pl.col("relation").is_in(ACYCLIC_RELATIONS)
        )
        causes = {}
        for at, source, relation, target in ordered.select("at", "source", "relation", "target").iter_rows():
            if relation not in self._acyclic:
                self._acyclic[relation] = AcyclicLinks(self._writer.links(relation))
            if cycle := self._acyclic[relation].add(source, target):
                causes[at] = describe(relation, cycle)
        return links.with_columns(links[PROBLEM].scatter(list(causes), list(causes.values()))) if causes else links
