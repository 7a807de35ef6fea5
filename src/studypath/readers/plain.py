"""The reader of the plain tables: picks the format from a file's content and yields its tables, cleaned."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import PurePath

from studypath.errors import StudypathError
from studypath.readers.base import Batch, InputFile, NotATable, Reading, Skipped
from studypath.readers.cleaning import Cleaner
from studypath.readers.columns import Recogniser
from studypath.readers.delimited import read_delimited
from studypath.readers.failures import reading
from studypath.readers.jsonlines import read_json_lines
from studypath.readers.ontology import is_ontology, read_ontology
from studypath.readers.options import ReadOptions
from studypath.readers.parquet import read_parquet
from studypath.readers.recbole.files import AtomicFile
from studypath.readers.recbole.reader import read_atomic
from studypath.readers.scratch import Scratch
from studypath.readers.sheet import Sheet
from studypath.readers.spreadsheet import read_workbook
from studypath.readers.text import Block, TextFile, open_bytes

FORMATS = "Tables are CSV, TSV, XLSX, JSON Lines, Parquet or RecBole's atomic files."

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq"}
_HEAD_CHARS = 200_000


def read_plain(
    file: InputFile, options: ReadOptions, scratch: Scratch, table: str | None = None
) -> Iterator[Reading | Skipped]:
    """Each table of `file`. Take a reading's batches before asking for the next reading."""
    if atomic := AtomicFile.of(file, options):
        yield from read_atomic(atomic, with_histories=table is None)
        return
    if table is None and is_ontology(file):
        yield from read_ontology(file)
        return
    suffix = PurePath(file.name.lower().removesuffix(".gz")).suffix
    # Excel saves tables as .txt too, but most such files in a folder are prose.
    doubtful = not file.named and suffix not in _TABLE_SUFFIXES
    if doubtful and suffix != ".txt":
        yield Skipped(file.name, "not a table or lecture by its name")
        return
    try:
        with reading(file.name):
            for sheet in _sheets(file, suffix, options, scratch, table):
                if isinstance(sheet, Skipped):
                    yield sheet
                elif doubtful and sheet.rows_above:
                    raise NotATable(f"{file.name} is prose that quotes a header.")
                else:
                    yield Reading(sheet.name, sheet.layout.table, _batches(sheet, options), sheet.remarks)
    except StudypathError as error:
        if doubtful and isinstance(error, NotATable):
            yield Skipped(file.name, "not a table")
        elif doubtful:
            yield Skipped(file.name, str(error))
        elif suffix in _TABLE_SUFFIXES or isinstance(error, NotATable):
            raise
        else:
            raise NotATable(f"{file.name} does not look like a table. {FORMATS} If it is one: {error}") from error


def _sheets(
    file: InputFile, suffix: str, options: ReadOptions, scratch: Scratch, table: str | None
) -> Iterator[Sheet | Skipped]:
    def recogniser(name: str = file.name) -> Recogniser:
        return Recogniser(name, options.columns, table)

    with open_bytes(file.path) as (content, _):
        magic = content.read(4)
    if magic == b"PAR1":
        yield read_parquet(scratch.gunzipped(file), file.name, recogniser())
    elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        yield from read_workbook(scratch.gunzipped(file), file.name, recogniser)
    else:
        text = TextFile(file, options.encoding)
        with closing(text.blocks(_HEAD_CHARS)) as blocks:
            head = next(blocks, Block("\n", 1, 1))
        if not head.text.isspace() and (suffix in (".jsonl", ".ndjson") or re.match(r'[\s\[]*\{\s*"', head.text)):
            yield read_json_lines(text, head, recogniser())
        else:
            yield read_delimited(text, head, recogniser())


def _batches(sheet: Sheet, options: ReadOptions) -> Iterator[Batch]:
    cleaner = Cleaner(sheet, options)
    with reading(sheet.name):
        for chunk in sheet.chunks():
            yield cleaner.clean(chunk)
