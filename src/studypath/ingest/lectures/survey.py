"""Sorts the files of an ingest into tables, lectures that rows name, and lectures that folders arrange."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from studypath.errors import StudypathError
from studypath.ingest.exports.opening import headed_by
from studypath.ingest.lectures.grouping import Lecture, form_of, lectures_of
from studypath.ingest.lectures.names import is_paperwork
from studypath.ingest.lectures.pictures import incidental, with_sidecars
from studypath.ingest.lectures.rows import named_files, real
from studypath.readers.base import IncompleteTable, InputFile, NotATable, Reading, Skipped
from studypath.readers.finding import find_files
from studypath.readers.ontology import is_ontology
from studypath.readers.options import ReadOptions
from studypath.readers.plain import read_plain
from studypath.readers.platforms.base import BundleFormat, FileFormat
from studypath.readers.platforms.courses.formats import course_in
from studypath.readers.platforms.courses.outline import CourseFormat
from studypath.readers.platforms.formats import BUNDLES, FILES, bundle_in, format_of
from studypath.readers.scratch import Scratch
from studypath.store.sqlite import FILE_NAME


@dataclass
class Survey:
    tables: list[InputFile] = field(default_factory=list)
    """With all else that is no lecture, which the reader of tables skips or refuses."""
    rows: dict[str, Lecture] = field(default_factory=dict)
    """By the id of the row that names it."""
    arranged: list[Lecture] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    exports: list[tuple[InputFile, BundleFormat | FileFormat]] = field(default_factory=list)
    """In the order of their formats."""
    courses: list[tuple[InputFile, CourseFormat]] = field(default_factory=list)

    def claim(self, folder: InputFile) -> Collection[Path]:
        if course := course_in(folder.path):
            self.courses.append((folder, course))
            return list(folder.path.iterdir())
        if not (bundle := bundle_in(folder.path)):
            return ()
        self.exports.append((folder, bundle[0]))
        return bundle[1]

    @property
    def lectures(self) -> list[Lecture]:
        return list(dict.fromkeys([*self.arranged, *self.rows.values()]))


def survey(paths: Sequence[Path], options: ReadOptions, scratch: Scratch) -> Survey:
    failures: dict[InputFile, StudypathError] = {}
    found = Survey()
    entries = find_files(paths, scratch, lambda folder: (folder / FILE_NAME).exists(), failures, found.claim)
    found.skipped = [entry for entry in entries if isinstance(entry, Skipped)]
    candidates: list[InputFile] = []
    for file in (entry for entry in entries if isinstance(entry, InputFile)):
        form = form_of(file)
        if course := headed_by(file):
            found.courses.append(course)
        elif (not form or file.path.suffix.lower() == ".txt") and (format := format_of(file)):
            found.exports.append((file, format))
        else:
            (candidates if form and not _is_table(file, options, scratch) else found.tables).append(file)
    found.exports.sort(key=lambda export: [*BUNDLES, *FILES].index(export[1]))
    lectures = with_sidecars(lectures_of(candidates))
    by_path = {real(file.path): lecture for lecture in lectures for file in lecture.captions}
    by_path |= {real(lecture.file.path): lecture for lecture in lectures}

    roots = [real(root) for root in (*paths, *scratch.folders)]
    has_tables, catalogued = bool(found.exports or found.courses), set()
    for table in found.tables if lectures else ():
        try:
            for reading in read_plain(table, options, scratch):
                # An ontology describes lectures, and names no files.
                if not isinstance(reading, Reading) or is_ontology(table):
                    continue
                has_tables = True
                if reading.table == "resources":
                    catalogued.add(table.path.absolute().parent)
                    named = named_files(table, reading, roots)
                    found.rows |= {id: by_path[path] for id, path in named if path in by_path}
        except StudypathError as error:
            failures[table] = error
    _arrange(found, lectures, catalogued, has_tables)

    # Among lectures, a spreadsheet or archive is likely a handout. In an export, losing one would lose data.
    for file, failure in failures.items():
        if file.named or has_tables or not found.arranged:
            raise failure
        found.skipped.append(Skipped(file.name, str(failure).replace(file.name, "it", 1)))
    found.tables = [table for table in found.tables if table not in failures]
    return found


def _arrange(found: Survey, lectures: Sequence[Lecture], catalogued: set[Path], has_tables: bool) -> None:
    in_rows, extras = set(found.rows.values()), incidental(lectures, has_tables)
    for lecture in (lecture for lecture in lectures if lecture not in in_rows):
        if is_paperwork(lecture.file.place):
            found.skipped += [Skipped(file.name, "not a lecture by its name") for file in lecture.files]
        elif lecture in extras:
            found.skipped.append(Skipped(lecture.file.name, extras[lecture]))
        elif not lecture.file.named and catalogued.intersection(lecture.file.path.absolute().parents):
            found.skipped += [Skipped(file.name, "not named by the resources table") for file in lecture.files]
        else:
            found.arranged.append(lecture)


def _is_table(file: InputFile, options: ReadOptions, scratch: Scratch) -> bool:
    """Only a .txt file can be either."""
    if file.path.suffix.lower() != ".txt":
        return False
    try:
        return any(isinstance(reading, Reading) for reading in read_plain(file, options, scratch))
    except NotATable as error:
        return isinstance(error, IncompleteTable)
