"""Parquet files. Their cells become text, so that every format is checked by the same rules."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM
from studypath.readers.columns import Recogniser
from studypath.readers.failures import reading
from studypath.readers.sheet import CHUNK_ROWS, ITEM_END, Chunk, Sheet

_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


def read_parquet(path: Path, name: str, recogniser: Recogniser) -> Sheet:
    return parquet_sheet(pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False), name, recogniser)


def parquet_sheet(table: pl.LazyFrame, name: str, recogniser: Recogniser) -> Sheet:
    with reading(name, *_DAMAGE):
        schema, height = table.collect_schema(), table.select(pl.len()).collect().item()
    _, layout = recogniser.find_header([schema.names()])
    cells = []
    for column, position in layout.positions.items():
        header, dtype = schema.names()[position], schema.dtypes()[position]
        if dtype.is_nested() and not (dtype == pl.List and column in ("tags", "aliases")):
            raise StudypathError(f"{name}: the column {header!r} holds {dtype}, where one value belongs.")
        cells.append(_as_text(pl.nth(position), dtype).alias(column))

    def chunks() -> Iterator[Chunk]:
        # Each slice decodes its row groups again, so slices are larger than chunks.
        for start in range(0, height, 5 * CHUNK_ROWS):
            with reading(name, *_DAMAGE):
                rows = table.slice(start, 5 * CHUNK_ROWS).select(cells).collect().with_row_index(LINE, start + 1)
            for part in rows.with_columns(pl.lit(None, pl.String).alias(PROBLEM)).iter_slices(CHUNK_ROWS):
                yield Chunk(layout, part, part[LINE][-1] / height)

    return Sheet(name, layout, chunks, typed=True)


def _as_text(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return cell.cast(pl.List(pl.String)).list.join(ITEM_END) + ITEM_END
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone:
            return cell.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%dT%H:%M:%S%.6fZ")
        return cell.dt.to_string("%Y-%m-%dT%H:%M:%S%.6f")
    if isinstance(dtype, pl.Duration):
        return cell.dt.total_seconds(fractional=True).cast(pl.String)
    if dtype.is_float():
        # pandas stores the id 510 as 510.0 once its column has a gap.
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cell.cast(pl.String)
