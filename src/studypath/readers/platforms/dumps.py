"""A table that a platform dumped, as text, JSON Lines, Parquet or a workbook. Only the columns asked for are read."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM, InputFile, NotATable, Remarks
from studypath.readers.cleaning import tidy_cells
from studypath.readers.columns import Layout, Recogniser
from studypath.readers.delimited import read_delimited
from studypath.readers.options import ReadOptions
from studypath.readers.parquet import UNREADABLE, read_parquet
from studypath.readers.platforms.base import HEAD_BYTES, Head
from studypath.readers.platforms.headers import ENVELOPE, TELLING, is_json, name_of, names_in
from studypath.readers.scratch import Scratch
from studypath.readers.sheet import Chunk, Sheet
from studypath.readers.spreadsheet import read_workbook
from studypath.readers.text import Block, TextFile
from studypath.readers.times import TIME_COLUMNS, Times

Columns = Mapping[str, str]
"""Our name for a column to the platform's names for it, best first and separated by spaces."""


_ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\r": "\r", "\\t": "\t", "\\b": "", "\\f": " ", "\\v": " "}
_TRUNCATED = "__cd2_oversized_truncated__"
_JSON_BLOCK_CHARS = 12_000_000
"""Lines of JSON are long, and each batch costs a look-up for every resource that it names."""


class _Picker(Recogniser):
    def __init__(self, name: str, columns: Columns) -> None:
        super().__init__(name, {})
        self._wanted = {ours: list(map(name_of, theirs.split())) for ours, theirs in columns.items()}

    def find_header(self, rows: Any) -> tuple[int, Layout]:
        for at, headers in enumerate(rows):
            names = [name_of(header) for header in headers]
            found = {ours: [names.index(n) for n in theirs if n in names] for ours, theirs in self._wanted.items()}
            if len(positions := {ours: places[0] for ours, places in found.items() if places}) > 1:
                return at, Layout("", headers, positions)
        raise NotATable(f"{self._name} has too few of its usual columns to be read.")


class Dump:
    def __init__(self, file: InputFile, columns: Columns, options: ReadOptions, scratch: Scratch) -> None:
        self._columns = columns
        self._sheet = _sheet(file, columns, options, scratch)
        self._times = Times(self._sheet, options)
        self.remarks: Remarks = self._sheet.remarks

    def chunks(self) -> Iterator[tuple[pl.DataFrame, float]]:
        """Text for every column, with `LINE` and `PROBLEM`. The `TIME_COLUMNS` and `changed` are seconds."""
        for chunk in self._sheet.chunks():
            given = [name for name in self._columns if name in chunk.cells]
            cells = chunk.cells.with_columns(tidy_cells(chunk.cells[name]) for name in given)
            cells = cells.with_columns(
                *(pl.when(pl.col(PROBLEM).is_null(), pl.col(name) != _TRUNCATED).then(name) for name in given),
                *(pl.lit(None, pl.String).alias(name) for name in self._columns if name not in given),
            )
            if header := chunk.layout.columns.get("id"):  # Parts that were joined repeat their header.
                cells = cells.filter(pl.col("id").ne_missing(header))
            for name in (name for name in TIME_COLUMNS if name in cells):
                seconds = self._seconds(cells, name)
                failed = pl.col(name).is_not_null() & seconds.is_null()
                cause = f"{self._columns[name].split()[0]} is not a valid date or time"
                cells = reject(cells, failed, cause).with_columns(seconds.alias(name))
            if "changed" in cells:
                cells = cells.with_columns(changed=self._changed(cells))
            yield cells, chunk.done

    def _seconds(self, cells: pl.DataFrame, column: str) -> pl.Series:
        """A small number is a spreadsheet's date, even where most are the year 9999 that stands for "never"."""
        days = cells[column].str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if days.count():
            moment = pl.datetime(1899, 12, 30) + pl.duration(
                seconds=(pl.lit(days) * 86400).round().cast(int, strict=False)
            )
            dated = pl.when(days.is_between(20_000, 2_958_466)).then(moment.dt.to_string("%Y-%m-%d %H:%M:%S"))
            cells = cells.with_columns(dated.otherwise(column).alias(column))
        return self._times.parse(cells, column)

    def _changed(self, cells: pl.DataFrame) -> pl.Series:
        """It only orders versions of a row, which is not worth refusing a file for."""
        with suppress(StudypathError):
            return self._seconds(cells, "changed")
        return pl.repeat(None, cells.height, dtype=pl.Float64, eager=True)


def reject(rows: pl.DataFrame, failed: pl.Expr, cause: str) -> pl.DataFrame:
    """The cause never quotes a cell: in a row whose fields have slipped, any cell may hold a password."""
    return rows.with_columns(pl.coalesce(PROBLEM, pl.when(failed).then(pl.lit(cause))))


def sift(rows: pl.DataFrame, reasons: Mapping[str, pl.Expr]) -> tuple[pl.DataFrame, dict[str, int]]:
    """Leaves out each sound row to which a reason applies, and counts it under the first."""
    first = pl.coalesce(pl.when(applies).then(pl.lit(at)) for at, applies in enumerate(reasons.values()))
    reason = rows.with_columns(reason=pl.when(pl.col(PROBLEM).is_null()).then(first))["reason"]
    counts = sorted(reason.drop_nulls().value_counts().iter_rows())
    return rows.filter(reason.is_null()), {list(reasons)[at]: count for at, count in counts}


def _sheet(file: InputFile, columns: Columns, options: ReadOptions, scratch: Scratch) -> Sheet:
    head, picker = Head(file), _Picker(file.name, columns)
    if head.data.startswith(b"PAR1"):
        return read_parquet(scratch.gunzipped(file), file.name, picker, dump=True)
    if head.data.startswith(b"PK"):
        return next(s for s in read_workbook(file.path, file.name, lambda _: picker) if isinstance(s, Sheet))
    text = TextFile(file, options.encoding)
    if is_json(head.text):
        return _json_sheet(text, columns, ENVELOPE in names_in(file))
    with closing(text.blocks(HEAD_BYTES)) as blocks:
        top = next(blocks)
    header = top.text.partition("\n")[0]
    if "\t" in header and TELLING.search(header) and '"' not in header and ("key.id" in header or "\t\\N" in top.text):
        return _escaped_sheet(text, picker.find_header([header.split("\t")])[1])
    return read_delimited(text, top, picker)


def lines_of(block: Block) -> pl.DataFrame:
    """The `text` and `LINE` of each line that is not blank."""
    lines = pl.Series("text", [block.text[:-1]]).str.split("\n").explode().to_frame()
    return lines.with_row_index(LINE, block.first_line).filter(pl.col("text").str.contains(r"[^\s\x1a]"))


def _escaped_sheet(text: TextFile, layout: Layout) -> Sheet:
    """PostgreSQL's text format, in which a quote is a character like any other."""
    fields = pl.col("text")
    misfit = pl.when(fields.list.len() != len(layout.headers)).then(pl.lit("the row has too few or too many fields"))
    cells = {name: fields.list.get(at, null_on_oob=True) for name, at in layout.positions.items()}
    for name in {"title", "description", "requirements"}.intersection(cells):
        cells[name] = cells[name].str.replace_many(_ESCAPES)

    def chunks() -> Iterator[Chunk]:
        for block in text.blocks():
            rows = lines_of(block).filter(pl.col(LINE) > 1).with_columns(fields.str.split("\t"))
            yield Chunk(layout, rows.select(LINE, misfit.alias(PROBLEM), **cells), block.done)

    return Sheet(text.name, layout, chunks, typed=False, remarks=text.remarks())


def _json_sheet(text: TextFile, columns: Columns, enveloped: bool) -> Sheet:
    names = [name for theirs in columns.values() for name in theirs.split()]
    schema: dict[str, Any] = dict.fromkeys(names, pl.String)
    cell: Callable[[str], pl.Expr] = pl.col
    if enveloped:
        parts = {"key": ["id"], "meta": ["ts", "action"], "value": [name for name in names if "." not in name]}
        schema = {part: pl.Struct(dict.fromkeys(fields, pl.String)) for part, fields in parts.items()}
        cell = _enveloped
    cells = {ours: pl.coalesce(map(cell, theirs.split())) for ours, theirs in columns.items()}
    layout = Layout("", [], {})

    def decode(lines: pl.Series) -> pl.DataFrame:
        # Unlike `json_decode`, this gives a nested value as text.
        return pl.read_ndjson(lines.str.join("\n").item().encode(), schema=schema).select(**cells)

    def chunks() -> Iterator[Chunk]:
        return (Chunk(layout, json_rows(block, decode), block.done) for block in text.blocks(_JSON_BLOCK_CHARS))

    return Sheet(text.name, layout, chunks, typed=True, remarks=text.remarks())


def _enveloped(name: str) -> pl.Expr:
    part, _, field = ("key.id" if name == "id" else name).rpartition(".")
    return pl.col(part or "value").struct.field(field)


def json_rows(block: Block, decode: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """A row for each line, with `LINE` and `PROBLEM`. Halving finds the lines that `decode` fails on."""
    nothing = decode(pl.Series(["{}"])).with_columns(pl.lit("the line is not the expected JSON object").alias(PROBLEM))

    def attempt(texts: pl.Series) -> list[pl.DataFrame]:
        with suppress(*UNREADABLE):
            if (rows := decode(texts)).height == len(texts):
                return [rows.with_columns(pl.lit(None, pl.String).alias(PROBLEM))]
        half = len(texts) // 2
        return attempt(texts[:half]) + attempt(texts[half:]) if half else [nothing]

    lines = lines_of(block)
    texts = lines["text"].str.strip_chars()
    whole = texts.str.starts_with("{") & texts.str.ends_with("}")
    texts = texts if whole.all() else texts.set(~whole, "{}")
    rows = pl.concat(attempt(texts), rechunk=True) if len(texts) else nothing.clear()
    return reject(rows.with_columns(lines[LINE]), pl.lit(~whole), nothing[PROBLEM][0])


def packed(fields: Mapping[str, Any]) -> str:
    """As JSON, without the empty ones."""
    filled = {name: value for name, value in fields.items() if value not in (None, "", [])}
    # PostgreSQL cannot store a NUL.
    return json.dumps({name: one.replace("\0", "") if isinstance(one, str) else one for name, one in filled.items()})
