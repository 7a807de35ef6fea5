"""A release as it is distributed, or any of its files alone."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePath

from studypath.readers.base import Batch, InputFile, Reading, Remarks, Skipped
from studypath.readers.finding import printable
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.base import BundleFormat, FileFormat, Head
from studypath.readers.platforms.mooccube.files import Release, files_in, kind_of, rows_of
from studypath.readers.platforms.mooccube.tables import TABLES, ZONE, Converter
from studypath.readers.scratch import Scratch

NAME = "MOOCCube"

_WITH_TIMES = {"user-course": "enrolments", "user-video": "viewings"}
_SKIPPED = {
    "video-ccid": "used only to find the videos that other files name",
    "exercise-problem": "used only to find the exercises that other files name",
    "concept-concept": "a list of pairs of concepts whose name does not say how they are related",
}
_EACH = "Each {} in a line counts as one row."
_NOTES = {
    "enrolments": [_EACH.format("enrolment"), f"Times were taken as {ZONE}."],
    "viewings": [_EACH.format("viewing"), f"Times were taken as {ZONE}."],
    "segments": [_EACH.format("viewing")],
    "answers": [f"Times were taken as {ZONE}."],
}


def _claims(folder: Path) -> Collection[Path]:
    paths = [path for path in files_in(folder) if path.parent != folder]
    if not any(kind_of(Head(InputFile(path, path.name))) in TABLES for path in paths):
        return ()
    return {path.parent for path in paths}


def _read(given: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading | Skipped]:
    if given.path.is_dir():
        paths = [path.relative_to(given.path) for path in files_in(given.path) if path.parent != given.path]
        files = [InputFile(given.path / path, printable(str(PurePath(given.name, path)))) for path in paths]
    else:
        files = [given]
    release = Release(given.path if given.path.is_dir() else given.path.absolute().parent, options.encoding)
    kinds = {file: kind_of(Head(file)) or "" for file in files}
    for file in sorted(files, key=lambda file: [*TABLES, kinds[file]].index(kinds[file])):
        kind = kinds[file]
        if kind not in TABLES:
            yield Skipped(file.name, _SKIPPED.get(kind, f"part of {NAME} that recommendations do not use"))
        elif _WITH_TIMES.get(kind, "") in release.kinds and not (file is given and given.named):
            yield Skipped(file.name, f"a repeat of {release.kinds[_WITH_TIMES[kind]].name} without its times")
        else:
            for at, (table, convert) in enumerate(TABLES[kind]):
                batches = _batches(file, kind, convert, release, options)
                name = f"{file.name} [{table}]" if at else file.name
                yield Reading(name, table, batches, Remarks(notes=list(_NOTES.get(kind, ()))))


def _batches(file: InputFile, kind: str, convert: Converter, release: Release, options: ReadOptions) -> Iterator[Batch]:
    for rows, done in rows_of(file, kind, options.encoding):
        yield replace(convert(rows, release), done=done)


BUNDLE = BundleFormat(NAME, _claims, _read)
FILE = FileFormat(NAME, lambda head: kind_of(head) is not None, _read)
