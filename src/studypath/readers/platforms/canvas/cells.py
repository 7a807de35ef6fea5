"""Canvas's ids, flags and nested values, a column at a time."""

import polars as pl

from studypath.readers.platforms import ids
from studypath.readers.platforms.dumps import reject

DELETED = pl.col("change").eq_missing("D")
EVERY_TABLE = {"id": "id", "change": "meta.action", "state": "workflow_state"}


def with_numbers(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Turns these columns of ids into local numbers."""
    for column in columns:
        number = rows[column].str.strip_suffix(".0").cast(pl.Int64, strict=False)
        cause = f"the {column} is not a whole number; a spreadsheet rounds long ids unless their column is text"
        rows = reject(rows, pl.col(column).is_not_null() & number.is_null(), cause)
        rows = rows.with_columns(number % ids.CANVAS_SHARD)
    return rows


def id_of(kind: str, number: str | pl.Expr) -> pl.Expr:
    """`ids.canvas` for a column of local numbers."""
    return ids.canvas(kind, "") + (pl.col(number) if isinstance(number, str) else number).cast(pl.String)


def flag(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().is_in(["true", "t", "1", "yes", "wahr", "vrai"]).fill_null(False)


def decimal(column: str) -> pl.Expr:
    number = pl.col(column).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(number.is_finite()).then(number)


def listed_ids(kind: str, column: str) -> pl.Expr:
    """The ids in a list of objects, which is JSON in a download and YAML in the database."""
    found = pl.col(column).str.extract_all(r"""(?m)(?:[{,]\s*["']?|^[- ]+):?id["']?\s*:\s*["']?[0-9]{1,18}""")
    return found.list.eval(id_of(kind, pl.element().str.extract(r"([0-9]+)$").cast(pl.Int64) % ids.CANVAS_SHARD))
