"""Parquet files. Their cells become text, so that every format is checked by the same rules."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM
from studypath.readers.columns import Recogniser
from studypath.readers.expansion import check_text
from studypath.readers.failures import reading
from studypath.readers.sheet import CHUNK_ROWS, ITEM_END, Chunk, Sheet

UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

SLICE_ROWS = 5 * CHUNK_ROWS
"""Each slice decodes its row groups again, so slices are larger than chunks."""

_ENVELOPE_PARTS = ("key", "value", "meta")


def scan(path: Path, dump: bool = False) -> pl.LazyFrame:
    """In a platform's `dump`, the fields of the envelope's parts are columns, such as `value.name`."""
    table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    schema = table.collect_schema() if dump else {}
    parts = [name for name, kind in schema.items() if name in _ENVELOPE_PARTS and kind == pl.Struct]
    return table.unnest(parts, separator=".") if parts else table


def read_parquet(path: Path, name: str, recogniser: Recogniser, dump: bool = False) -> Sheet:
    """A `dump` may nest values in any column, and gives them as JSON."""
    with reading(name, *UNREADABLE):
        table = scan(path, dump)
        schema, height = table.collect_schema(), table.select(pl.len()).collect().item()
    _, layout = recogniser.find_header([schema.names()])
    stored, cells = {column: pl.nth(position) for column, position in layout.positions.items()}, {}
    for column, position in layout.positions.items():
        header, dtype = schema.names()[position], schema.dtypes()[position]
        if dtype.is_nested() and dump:
            cells[column] = pl.struct(items=column).struct.json_encode()
        elif dtype.is_nested() and not (dtype == pl.List and column in ("tags", "aliases")):
            raise StudypathError(f"{name}: the column {header!r} holds {dtype}, where one value belongs.")
        else:
            cells[column] = _as_text(pl.col(column), dtype)

    def chunks() -> Iterator[Chunk]:
        for start in range(0, height, SLICE_ROWS):
            with reading(name, *UNREADABLE):
                rows = table.slice(start, SLICE_ROWS).select(**stored).collect()
                check_text(name, sum(map(_text_bytes, rows)), path.stat().st_size)
                rows = rows.select(**cells).with_row_index(LINE, start + 1)
            for part in rows.with_columns(pl.lit(None, pl.String).alias(PROBLEM)).iter_slices(CHUNK_ROWS):
                yield Chunk(layout, part, part[LINE][-1] / height)

    return Sheet(name, layout, chunks, typed=True)


def _text_bytes(column: pl.Series) -> int:
    """Until it is worked on, a repeated string is held once, so counting takes no memory."""
    if column.dtype == pl.Struct:
        return sum(map(_text_bytes, column.struct.unnest()))
    if column.dtype in (pl.List, pl.Array):
        return _text_bytes(column.explode())
    if column.dtype in (pl.Categorical, pl.Enum):
        sizes = column.cat.len_bytes()
    elif column.dtype in (pl.String, pl.Binary):
        sizes = column.cast(pl.Binary).bin.size()
    else:
        return 0
    return int(sizes.cast(pl.Int64).sum())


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
