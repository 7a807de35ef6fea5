"""CSV, TSV and their kin."""

import re
from collections.abc import Iterator
from contextlib import closing

import polars as pl

from studypath.readers.base import LINE, PROBLEM, NotATable
from studypath.readers.columns import HEADER_SEARCH_ROWS, Layout, Recogniser
from studypath.readers.records import FIELDS, Splitter
from studypath.readers.sheet import Chunk, Sheet
from studypath.readers.text import Block, TextFile

MAX_COLUMNS = 16_384
"""As many as a spreadsheet has."""

_SEPARATORS = ",\t;|"
_PROSE = ("title", "name", "description", "requirements", "level", "query", "tags", "aliases")


def read_delimited(text: TextFile, head: Block, recogniser: Recogniser) -> Sheet:
    """The separator is the one that turns a line of `head` into a known header."""
    declared = re.match(r'"?sep=([ -~\t])"?[,;\t]*\n', head.text, re.IGNORECASE)
    separators = declared[1] if declared else [mark for mark in _SEPARATORS if mark in head.text] or ","
    top = Block("\n".join(head.text.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]) + "\n", 1, 0)
    candidates = [
        (line, separator, fields)
        for separator in separators
        for records, _ in Splitter(separator).split([top])
        for line, fields in _possible_headers(records, text.name)
    ]
    candidates.sort(key=lambda candidate: (candidate[0], -len(candidate[2])))
    at, layout = recogniser.find_header(fields for _, _, fields in candidates)
    header_line, separator, _ = candidates[at]
    rows_above = len({line for line, _, _ in candidates if bool(declared) < line < header_line})

    def chunks() -> Iterator[Chunk]:
        usual_width = None
        one_line = [at for column, at in layout.positions.items() if column not in _PROSE]
        with closing(text.blocks()) as blocks:
            for records, done in Splitter(separator, len(layout.headers), one_line).split(blocks):
                rows = records.filter(pl.col(LINE) > header_line)
                if not rows.is_empty():
                    usual_width = usual_width or _usual_width(rows, layout)
                    yield Chunk(layout, _cells(rows, layout, usual_width), done)

    return Sheet(text.name, layout, chunks, typed=False, rows_above=rows_above, remarks=text.remarks())


def _possible_headers(records: pl.DataFrame, name: str) -> list[tuple[int, list[str]]]:
    sound = records.filter(pl.col(PROBLEM).is_null())
    narrow = sound.filter(pl.col(FIELDS).list.len() <= MAX_COLUMNS)
    if narrow.height < sound.height and sound[FIELDS].list.len()[0] > MAX_COLUMNS:
        raise NotATable(f"{name} has more than {MAX_COLUMNS:,} columns.")
    return narrow.select(LINE, FIELDS).rows()


def _usual_width(rows: pl.DataFrame, layout: Layout) -> int:
    """Some programs end every row but the header with a separator."""
    widths = rows[FIELDS].head(1000).list.len()
    width = len(layout.headers)
    return width + 1 if (widths == width + 1).sum() > len(widths) / 2 else width


def _cells(rows: pl.DataFrame, layout: Layout, usual_width: int) -> pl.DataFrame:
    fields = pl.col(FIELDS)
    width = fields.list.len()
    named = max(at for at, header in enumerate(layout.headers) if header.strip()) + 1
    fits = width.is_between(named, usual_width)
    if named < usual_width:
        fits &= fields.list.slice(named).list.join("").str.strip_chars() == ""
    problem = pl.col(PROBLEM)
    if not rows.select(fits.all()).item():
        amount = pl.when(width < named).then(pl.lit("few")).otherwise(pl.lit("many"))
        misfit = pl.format("too {} fields: {}, where the header has {}", amount, width, pl.lit(named))
        problem = pl.coalesce(PROBLEM, pl.when(~fits).then(misfit))
    cells = {column: fields.list.get(at, null_on_oob=True) for column, at in layout.positions.items()}
    return rows.select(LINE, problem, **cells)
