"""Feeds what the readers yield to the store, in one transaction, and keeps count."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from studypath.data.collector import collecting_rarely
from studypath.errors import StudypathError
from studypath.ingest.admission import gate_notes
from studypath.ingest.exports.opening import open_export
from studypath.ingest.exports.placing import Export
from studypath.ingest.exports.storing import store_exports
from studypath.ingest.lectures.cache import Cache
from studypath.ingest.lectures.courses import store_courses
from studypath.ingest.lectures.grouping import Lecture, form_of
from studypath.ingest.lectures.locating import note_locations
from studypath.ingest.lectures.reading import Result, read_lectures
from studypath.ingest.lectures.rows import store_rows
from studypath.ingest.lectures.survey import Survey, survey
from studypath.ingest.loading import Loader
from studypath.ingest.matching import match, other_runs_note
from studypath.ingest.report import Change, FileReport, IngestReport, Rejection
from studypath.ingest.unlisted import files_note, resources_note
from studypath.progress import Progress, part_of
from studypath.readers.base import InputFile, Skipped
from studypath.readers.columns import header_key
from studypath.readers.failures import reading
from studypath.readers.finding import natural_order
from studypath.readers.options import ReadOptions
from studypath.readers.plain import FORMATS, read_plain
from studypath.readers.platforms.base import Reader
from studypath.readers.recbole.files import part_number
from studypath.readers.scratch import Scratch
from studypath.store import Store

_LECTURES_SHARE = 0.9
_LECTURE_FORMATS = "Lectures are PDF, PPTX, DOCX, HTML, Markdown, text, caption, video, audio or score files."


@collecting_rarely()
def run(store: Store, paths: Sequence[Path], options: ReadOptions, progress: Progress) -> IngestReport:
    report = IngestReport()
    with Scratch(options.max_unpacked_gb) as scratch:
        found = survey(paths, options, scratch)
        opened = [open_export(folder, format, scratch) for folder, format in found.courses]
        courses = [course for course in opened if isinstance(course, Export)]
        report.skipped = [*found.skipped, *(entry for entry in opened if isinstance(entry, Skipped))]
        lectures = [*found.lectures, *(one.lecture for course in courses for one in course.placed if one.lecture)]
        # This can take hours, so it is done before other writers are locked out.
        share = _LECTURES_SHARE if lectures else 0
        results = read_lectures(
            list(dict.fromkeys(lectures)), Cache(store.folder), options, part_of(progress, 0, share)
        )
        with store.writing() as writer:
            changes: dict[Lecture, Change] = {}
            # Tables come after folders, so that they can overrule what names suggest.
            if arranged := {lecture: results[lecture] for lecture in found.arranged}:
                changes, report.catalogue_notes = store_courses(writer, arranged)
            report.files, with_files = store_exports(writer, courses, results)
            loader = Loader(writer, report)
            load_files(loader, found, options, scratch, part_of(progress, share, 1))
            changes |= store_rows(writer, found.rows, results)
            report.files += lecture_reports({lecture: results[lecture] for lecture in found.lectures}, changes)
            for file in report.files:
                report.add(file)
            check_request_was_met(report, paths, options)
            if not (found.tables or found.exports or courses or changes) and all(
                any(file.named for file in one.files) for one in results
            ):
                raise StudypathError("\n".join(map(str, report.rejections)))
            report.catalogue_notes += files_note([file for id, file in loader.files.items() if id not in found.rows])
            report.matching = match(writer, loader.events)
            report.catalogue_notes += (
                resources_note(writer.unlisted()) + other_runs_note(writer, report.matching) + gate_notes(writer.gate)
            )
            note_locations(writer, store.folder, results, with_files | found.rows, scratch.folders)
    report.catalogue_notes += loader.link_ends.note(store)
    progress("Stored", 1.0)
    return report


def load_files(loader: Loader, found: Survey, options: ReadOptions, scratch: Scratch, progress: Progress) -> None:
    sources: list[tuple[InputFile, Reader, str | None]] = [
        *((file, read_plain, None) for file in sorted(found.tables, key=part_number)),
        *((file, format.read, format.name) for file, format in found.exports),
    ]
    sizes = [_size(file.path) for file, _, _ in sources]
    total, done = sum(sizes) or 1, 0
    for (file, read, format), size in zip(sources, sizes, strict=True):
        with reading(file.name):
            loader.load(read(file, options, scratch), part_of(progress, done / total, (done + size) / total), format)
        done += size
    loader.settle()


def _size(path: Path) -> int:
    return sum(part.stat().st_size for part in (path, *path.rglob("*")) if part.is_file())


def lecture_reports(results: Mapping[Lecture, Result], changes: Mapping[Lecture, Change]) -> list[FileReport]:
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


def check_request_was_met(report: IngestReport, paths: Sequence[Path], options: ReadOptions) -> None:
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
