"""Workbooks: every sheet that holds a table."""

from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from studypath.readers.base import LINE, PROBLEM, IncompleteTable, NotATable, Skipped
from studypath.readers.columns import HEADER_SEARCH_ROWS, Recogniser
from studypath.readers.sheet import CHUNK_ROWS, Chunk, Sheet, is_blank
from studypath.readers.workbooks import open_workbook


def read_workbook(path: Path, name: str, recogniser: Callable[[str], Recogniser]) -> Iterator[Sheet | Skipped]:
    """Sheets of notes are skipped, as long as one sheet holds a table."""
    book = open_workbook(path, name)
    refusals = []
    for title in book.sheet_names:
        sheet_name = f"{name} [{title}]"
        grid = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
        try:
            yield _sheet(sheet_name, grid, recogniser(sheet_name))
        except IncompleteTable:
            raise
        except NotATable as refusal:
            refusals.append((grid.height, refusal))
            yield Skipped(sheet_name, "the sheet holds no known table")
    if len(refusals) == len(book.sheet_names):
        raise max(refusals, key=lambda refusal: refusal[0], default=(0, NotATable(f"{name} has no sheets.")))[1]


def _sheet(name: str, grid: pl.DataFrame, recogniser: Recogniser) -> Sheet:
    if grid.is_empty():
        raise NotATable(f"{name} is empty.")
    rows = grid.with_row_index(LINE, 1).filter(~pl.all_horizontal(is_blank(pl.exclude(LINE))))
    top = rows.drop(LINE).head(HEADER_SEARCH_ROWS).fill_null("")
    at, layout = recogniser.find_header(top.iter_rows())
    columns = {column: pl.col(grid.columns[position]) for column, position in layout.positions.items()}
    cells = rows.slice(at + 1).select(LINE, pl.lit(None, pl.String).alias(PROBLEM), **columns)

    def chunks() -> Iterator[Chunk]:
        for start in range(0, cells.height, CHUNK_ROWS):
            yield Chunk(layout, cells.slice(start, CHUNK_ROWS), min(1, (start + CHUNK_ROWS) / cells.height))

    return Sheet(name, layout, chunks, typed=True, rows_above=at)
