"""Feeds what the readers yield to the store, in one transaction, and keeps count."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from studypath.errors import StudypathError
from studypath.ingest.cycles import ACYCLIC_RELATIONS, AcyclicLinks, describe
from studypath.ingest.lectures.cache import Cache
from studypath.ingest.lectures.courses import store_courses
from studypath.ingest.lectures.grouping import Lecture, form_of
from studypath.ingest.lectures.reading import Result, read_lectures
from studypath.ingest.lectures.rows import forget_former_files, store_rows
from studypath.ingest.lectures.survey import survey
from studypath.ingest.repeats import RepeatCounter
from studypath.ingest.report import MAX_REJECTIONS, Change, FileReport, IngestReport, Rejection
from studypath.ingest.unlisted import LinkEnds, files_note, resources_note
from studypath.progress import Progress, part_of
from studypath.readers.base import LINE, PROBLEM, InputFile, Reading, Skipped
from studypath.readers.columns import header_key
from studypath.readers.finding import natural_order
from studypath.readers.options import ReadOptions
from studypath.readers.plain import FORMATS, read_plain
from studypath.readers.recbole.files import part_number
from studypath.readers.scratch import Scratch
from studypath.store import Store, Writer

_LECTURES_SHARE = 0.9
_CLOCK_SLACK = 3600
_LECTURE_FORMATS = "Lectures are PDF, PPTX, DOCX, HTML, Markdown, text, caption, video, audio or score files."


def run(store: Store, paths: Sequence[Path], options: ReadOptions, progress: Progress) -> IngestReport:
    report = IngestReport()
    with Scratch(options.max_unpacked_gb) as scratch:
        found = survey(paths, options, scratch)
        report.skipped = found.skipped
        # This can take hours, so it is done before other writers are locked out.
        share = _LECTURES_SHARE if found.lectures else 0
        results = read_lectures(found.lectures, Cache(store.folder), options, part_of(progress, 0, share))
        with store.writing() as writer:
            changes: dict[Lecture, Change] = {}
            # Tables come after folders, so that they can overrule what names suggest.
            if arranged := {lecture: results[lecture] for lecture in found.arranged}:
                changes, report.catalogue_notes = store_courses(writer, arranged)
            loader = _Loader(writer)
            loader.load_files(
                sorted(found.tables, key=part_number), options, scratch, report, part_of(progress, share, 1)
            )
            changes |= store_rows(writer, found.rows, results)
            report.files += _lecture_reports(results, changes)
            for file in report.files:
                report.add(file)
            _check_request_was_met(report, paths, options)
            if not found.tables and not changes and all(any(file.named for file in one.files) for one in results):
                raise StudypathError("\n".join(map(str, report.rejections)))
            report.catalogue_notes += files_note([file for id, file in loader.files.items() if id not in found.rows])
            report.catalogue_notes += resources_note(writer.unlisted())
    report.catalogue_notes += loader.link_ends.note(store)
    progress("Stored", 1.0)
    return report


def _lecture_reports(results: Mapping[Lecture, Result], changes: Mapping[Lecture, Change]) -> list[FileReport]:
    """Every file counts once. Captions in use share their recording's fate; the spare ones are ignored."""
    reports = {}
    for lecture, result in results.items():
        for file in lecture.files:
            report = reports[file] = FileReport(file=file.name, table=form_of(file))
            if file in result.faults:
                report.rejected, report.rejections = 1, [Rejection(file.name, None, result.faults[file])]
            elif file not in result.used:
                report.ignored = 1
            elif changes[lecture]:
                report.accepted, report.updated = 1, int(changes[lecture] == Change.UPDATED)
            else:
                report.duplicate = 1
        if result.content:
            reports[result.used[0]].notes += result.content.notes
    return sorted(reports.values(), key=lambda report: natural_order(report.file))


def _check_request_was_met(report: IngestReport, paths: Sequence[Path], options: ReadOptions) -> None:
    if not report.files:
        where = f" in {', '.join(map(str, paths))}" if paths else ""
        skipped = "".join(f" {entry.name} is {entry.reason}." for entry in report.skipped[:1])
        raise StudypathError(f"No table or lecture was found{where}.{skipped} {FORMATS} {_LECTURE_FORMATS}")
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
        self.files: dict[str, str] = {}
        """The file that each row of a resources table names."""

    def load_files(
        self,
        files: Sequence[InputFile],
        options: ReadOptions,
        scratch: Scratch,
        report: IngestReport,
        progress: Progress,
    ) -> None:
        sizes = [file.path.stat().st_size for file in files]
        total, done = sum(sizes) or 1, 0
        for file, size in zip(files, sizes, strict=True):
            for reading in read_plain(file, options, scratch):
                if isinstance(reading, Skipped):
                    report.skipped.append(reading)
                else:
                    report.files.append(self._load(reading, part_of(progress, done / total, (done + size) / total)))
            done += size

    def _load(self, reading: Reading, progress: Progress) -> FileReport:
        report = FileReport(file=reading.name, table=reading.table)
        repeats, future, soon = RepeatCounter(), 0, time.time() + _CLOCK_SLACK
        for batch in reading.batches:
            rows = self._reject_cycles(batch.rows) if batch.table == "links" else batch.rows
            rejected = rows.select(LINE, PROBLEM).drop_nulls(PROBLEM)
            listed = rejected.head(MAX_REJECTIONS - len(report.rejections))
            report.rejections += [Rejection(reading.name, line, cause) for line, cause in listed.iter_rows()]
            report.rejected += rejected.height
            report.ignored += batch.ignored
            sound = rows.filter(pl.col(PROBLEM).is_null()).drop(LINE, PROBLEM)
            if batch.table == "events":
                sound = sound.with_columns(repeats.number(sound))
                future += int((sound["time"] > soon).sum()) if "time" in sound else 0
            elif "file" in sound:
                files = dict(sound.select("id", "file").iter_rows())
                forget_former_files(self._writer, files)
                self.files |= {id: file for id, file in files.items() if file}
            self.link_ends.see(batch.table, sound)
            if not sound.is_empty():
                added = self._writer.add(batch.table, sound)
                report.accepted += added.new + added.updated
                report.updated += added.updated
                report.duplicate += added.duplicate
            progress(f"Reading {reading.name}", batch.done)
        remarks = reading.remarks
        report.columns, report.unknown_columns, report.notes = remarks.columns, remarks.unknown_columns, remarks.notes
        if future:
            report.notes.append(
                f"Events dated in the future: {future:,}. Each counts as its learner's latest until that time has "
                "passed. Check --timezone and --date-order."
            )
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
