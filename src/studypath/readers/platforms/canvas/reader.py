"""A format for each of Canvas's tables, so that they are stored in order however the files are arranged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from studypath.readers.base import InputFile, Reading, Skipped
from studypath.readers.finding import printable
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.base import BundleFormat, FileFormat, Head
from studypath.readers.platforms.canvas import catalogue, overrides
from studypath.readers.platforms.canvas.activity import READERS
from studypath.readers.platforms.canvas.tables import PERSONAL, SIGNS, UNKNOWN, UNUSED, other_tables, table_of
from studypath.readers.platforms.dumps import Dump
from studypath.readers.platforms.headers import names_in
from studypath.readers.scratch import Scratch

NAME = "Canvas Data"

_READERS = READERS | {"assignment_overrides": (overrides.COLUMNS, overrides.mirror)}
_SKIPPED = {
    PERSONAL: "personal details from Canvas, which are never read",
    UNUSED: "part of a Canvas export that recommendations do not use",
    UNKNOWN: "a list of deletions from Canvas that names no table; put it in a folder named after its table",
}


def _read(table: str, file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading | Skipped]:
    if table in _SKIPPED:
        yield Skipped(file.name, _SKIPPED[table])
    elif table in _READERS:
        columns, convert = _READERS[table]
        dump, names = Dump(file, columns, options, scratch), names_in(file)
        batches = (replace(batch, done=done) for cells, done in dump.chunks() for batch in convert(cells, names))
        yield Reading(file.name, table, batches, dump.remarks)
    else:
        dump = Dump(file, catalogue.columns(table), options, scratch)
        yield Reading(file.name, table, (catalogue.mirror(table, *chunk) for chunk in dump.chunks()), dump.remarks)


def _skip_the_rest(folder: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Skipped]:
    for path in other_tables(folder.path):
        yield Skipped(printable(str(PurePath(folder.name, path.name))), _SKIPPED[UNUSED])


def _holds(table: str, head: Head) -> bool:
    return table_of(head.file) == table


FORMATS = [FileFormat(NAME, partial(_holds, table), partial(_read, table)) for table in (*SIGNS, *_SKIPPED)]
REST = BundleFormat(NAME, other_tables, _skip_the_rest)
