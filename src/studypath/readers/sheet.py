"""A recognised table whose cells are still text: what each file format yields and the cleaner takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import polars as pl

from studypath.readers.base import Remarks
from studypath.readers.columns import Layout

CHUNK_ROWS = 100_000

ITEM_END = "\x1f"
"""Ends each item of a real list that travels as text, so that items may hold commas."""


@dataclass(frozen=True)
class Chunk:
    layout: Layout
    cells: pl.DataFrame
    """A text column for each of `layout.positions`, with `LINE` and `PROBLEM`. Empty rows are left out."""
    done: float


@dataclass(frozen=True)
class Sheet:
    name: str
    layout: Layout
    chunks: Callable[[], Iterator[Chunk]]
    """Starts from the first row on every call, so that an ambiguous date can be settled by looking ahead."""
    typed: bool
    """Whether the format has real numbers, which arrive with a decimal point whatever the author's locale."""
    rows_above: int = 0
    remarks: Remarks = field(default_factory=Remarks)


def is_blank(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars().fill_null("") == ""
