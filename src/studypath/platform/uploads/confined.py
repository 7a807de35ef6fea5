"""An ingest that stays within one course."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from studypath.data.output import writing
from studypath.errors import StudypathError
from studypath.ingest.exports.opening import open_export
from studypath.ingest.exports.placing import Export
from studypath.ingest.exports.storing import reach_of, store_exports
from studypath.ingest.lectures.cache import Cache
from studypath.ingest.lectures.grouping import Lecture
from studypath.ingest.lectures.locating import copied, note_locations
from studypath.ingest.lectures.reading import Result, read_lectures
from studypath.ingest.lectures.rows import store_rows
from studypath.ingest.lectures.survey import survey
from studypath.ingest.loading import Loader
from studypath.ingest.pipeline import check_request_was_met, lecture_reports, load_files
from studypath.ingest.report import Change, IngestReport
from studypath.platform.uploads.fence import Fence
from studypath.platform.uploads.placing import adopt_loose, place_lectures
from studypath.progress import Progress, part_of
from studypath.readers.base import InputFile, Reading, Skipped
from studypath.readers.options import ReadOptions
from studypath.readers.plain import read_plain
from studypath.readers.scratch import Scratch
from studypath.store import Store, Writer
from studypath.store.durable import sync_file

_EXPORT = "a platform's export, which only an administrator can upload"
"""It may describe any of the platform's courses, and join their ids."""
_OTHER_COURSE = "the export of another course, which only an administrator can upload"
_REACHES_OUT = "an export that names another course or one of its parts, which only an administrator can upload"


class _FencedLoader(Loader):
    def __init__(self, writer: Writer, report: IngestReport, fence: Fence) -> None:
        super().__init__(writer, report, fence.describe_cycle)
        self._fence = fence

    def load(self, readings: Iterable[Reading | Skipped], progress: Progress, format: str | None = None) -> None:
        super().load(map(self._fenced, readings), progress, format)

    def _fenced(self, one: Reading | Skipped) -> Reading | Skipped:
        return one if isinstance(one, Skipped) else replace(one, batches=map(self._fence.check, one.batches))


def ingest_into(
    store: Store, course: str, folder: Path, paths: list[Path], options: ReadOptions, progress: Progress
) -> IngestReport:
    """`paths` are the files in the upload's `folder`. All that is sound is stored, or on an error none of it."""
    report = IngestReport()
    with Scratch(options.max_unpacked_gb) as scratch:
        found = survey(paths, options, scratch)
        opened = [open_export(top, format, scratch) for top, format in found.courses]
        report.skipped = [*found.skipped, *(Skipped(file.name, _EXPORT) for file, _ in found.exports)]
        exported = [one.lecture for each in opened if isinstance(each, Export) for one in each.placed if one.lecture]
        lectures = list(dict.fromkeys((*found.lectures, *exported)))
        found.exports, share = [], 0.9 if lectures else 0
        results = read_lectures(lectures, Cache(store.folder), options, part_of(progress, 0, share))
        with store.writing() as writer:
            fence = Fence(store, course, found.rows)
            with_files: dict[str, Lecture] = {}
            for export in opened:
                with_files |= _store_if_own(writer, fence, export, results, report)
            _foresee(fence, found.tables, options, scratch)
            load_files(_FencedLoader(writer, report, fence), found, options, scratch, part_of(progress, share, 1))
            adopt_loose(writer, fence)
            contents = {lecture: content for lecture in found.arranged if (content := results[lecture].content)}
            rows = {id: lecture for id, lecture in found.rows.items() if id in fence.admitted}
            rows |= place_lectures(writer, fence, contents)
            changes = store_rows(writer, rows, results)
            report.files += lecture_reports(
                _unless_refused({one: results[one] for one in found.lectures}, changes), changes
            )
            for file in report.files:
                report.add(file)
            if report.skipped and not report.files:
                raise StudypathError("\n".join(f"{one.name} is {one.reason}." for one in report.skipped[:5]))
            check_request_was_met(report, [], options)
            of_exports = {one: results[one] for one in with_files.values()}
            note_locations(writer, store.folder, of_exports, with_files, scratch.folders)
            kept = {id: _kept(folder, lecture, results[lecture]) for id, lecture in rows.items() if lecture in changes}
            writer.set_locations({id: path.relative_to(store.folder) for id, path in kept.items()})
    return report


def _store_if_own(
    writer: Writer, fence: Fence, export: Export | Skipped, results: Mapping[Lecture, Result], report: IngestReport
) -> dict[str, Lecture]:
    """Gives the lecture of each part that has a file."""
    if isinstance(export, Export):
        course, reached = reach_of(writer, export)
        if course == fence.course and all(map(fence.may_write, reached)):
            files, with_files = store_exports(writer, [export], results, fence.describe_cycle)
            report.files += files
            fence.own.update(writer.exported(course, []))
            return with_files
        export = Skipped(export.name, _REACHES_OUT if course == fence.course else _OTHER_COURSE)
    report.skipped.append(export)
    return {}


def _foresee(fence: Fence, tables: list[InputFile], options: ReadOptions, scratch: Scratch) -> None:
    for reading in (reading for table in tables for reading in read_plain(table, options, scratch)):
        if isinstance(reading, Reading) and reading.table in ("resources", "members"):
            for batch in reading.batches:
                fence.foresee(batch)


def _unless_refused(results: Mapping[Lecture, Result], stored: Mapping[Lecture, Change]) -> dict[Lecture, Result]:
    cause = "The row that names it was rejected."
    return {
        lecture: result
        if lecture in stored
        else replace(result, faults=dict.fromkeys(result.used, cause) | result.faults)
        for lecture, result in results.items()
    }


def _kept(folder: Path, lecture: Lecture, result: Result) -> Path:
    """Where the player finds its file. Those from archives join the others in the upload's folder."""
    path = lecture.file.path
    if path.parent != folder:
        return copied(path, folder / f"{result.digest}{path.suffix.lower()}")
    with writing(path):
        sync_file(path)
    return path
