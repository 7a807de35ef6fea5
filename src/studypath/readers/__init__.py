"""Readers turn outside formats into the plain tables. Polars loads only when a file is read."""

from pathlib import Path
from typing import TYPE_CHECKING

from studypath.readers.options import ReadOptions

if TYPE_CHECKING:
    import polars as pl

__all__ = ["ReadOptions", "read_column", "read_table"]


def read_table(path: Path, table: str, options: ReadOptions) -> "pl.DataFrame":
    """All of a file as one of the plain tables, with every column of its schema. A malformed row is an error."""
    from studypath.readers import whole

    return whole.table(path, table, options)


def read_column(path: Path, column: str, options: ReadOptions) -> list[str]:
    """The ids in a file's `resource` or `learner` column, in order. A malformed row is an error."""
    from studypath.readers import whole

    return whole.column(path, column, options)
