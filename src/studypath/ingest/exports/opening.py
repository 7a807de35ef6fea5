"""Reads the export of a course, before anything is stored."""

from dataclasses import replace

from studypath.errors import StudypathError
from studypath.ingest.exports.placing import Export, place
from studypath.readers.base import InputFile, Skipped
from studypath.readers.failures import reading
from studypath.readers.platforms.courses.files import Damaged
from studypath.readers.platforms.courses.formats import course_in
from studypath.readers.platforms.courses.outline import CourseFormat
from studypath.readers.scratch import Scratch


def open_export(folder: InputFile, format: CourseFormat, scratch: Scratch) -> Export | Skipped:
    try:
        with reading(folder.name, RecursionError):
            course = format.read(folder)
            return course if isinstance(course, Skipped) else place(folder, format, course, scratch)
    except Damaged as fault:
        raise StudypathError(f"{folder.name} is a damaged {format.name}: {fault}.") from None


def headed_by(file: InputFile) -> tuple[InputFile, CourseFormat] | None:
    """The export whose top file, such as imsmanifest.xml, the user has named."""
    format = course_in(file.path.parent) if file.named and file.path.suffix == ".xml" else None
    return (replace(file, path=file.path.parent), format) if format and format.marker == file.path.name else None
