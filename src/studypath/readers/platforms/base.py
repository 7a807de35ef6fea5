"""How a platform's format plugs in."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from studypath.data.tables import ALIASES, SCHEMAS
from studypath.readers.base import ID_COLUMNS, LINE, MAX_ID_BYTES, PROBLEM, Batch, InputFile, Reading, Skipped
from studypath.readers.options import ReadOptions
from studypath.readers.scratch import Scratch
from studypath.readers.text import open_bytes

HEAD_BYTES = 64_000


@dataclass(frozen=True)
class Head:
    """The start of a file, unzipped if it is gzipped. It is empty if the file cannot be read."""

    file: InputFile

    @cached_property
    def data(self) -> bytes:
        try:
            with open_bytes(self.file.path) as (content, _):
                return content.read(HEAD_BYTES)
        except (OSError, EOFError, zlib.error):
            return b""

    @cached_property
    def text(self) -> str:
        """Good enough to recognise a format by: without a byte order mark, it is taken for UTF-8."""
        wide = self.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        return self.data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


Reader = Callable[[InputFile, ReadOptions, Scratch], Iterator[Reading | Skipped]]


@dataclass(frozen=True)
class FileFormat:
    name: str
    recognises: Callable[[Head], bool]
    read: Reader


@dataclass(frozen=True)
class BundleFormat:
    """Several files in one folder. An archive has been unpacked by then, whatever its extension."""

    name: str
    claims: Callable[[Path], Collection[Path]]
    """The entries of the folder that belong to the export; none if it is no such export. The rest are read apart."""
    read: Reader
    """It is given the folder."""


def batch_of(table: str, rows: pl.DataFrame | Iterable[Mapping[str, Any]], **details: Any) -> Batch:
    """A batch from rows that have only some of the columns. `details` are the other fields of `Batch`."""
    schema = {**(SCHEMAS | ALIASES)[table], LINE: pl.Int64(), PROBLEM: pl.String()}
    if not isinstance(rows, pl.DataFrame):
        listed = list(rows)
        given = {name for row in listed for name in row}
        rows = pl.DataFrame(listed, {name: kind for name, kind in schema.items() if name in given})
    # A column that a catalogue's rows lack must leave stored values alone.
    optional = set(schema) - {"id", LINE, PROBLEM} if table in ("resources", "concepts") else set()
    columns = [
        rows[name].cast(kind) if name in rows else pl.repeat(None, rows.height, dtype=kind, eager=True).alias(name)
        for name, kind in schema.items()
        if name in rows or name not in optional
    ]
    return Batch(table, with_sound_ids(pl.DataFrame(columns)), **details)


def with_sound_ids(rows: pl.DataFrame) -> pl.DataFrame:
    """Rejects each row with an id that the store cannot take."""
    ids = [pl.col(name) for name in (*ID_COLUMNS, "relation") if rows.schema.get(name) == pl.String]
    faults = {
        f"an id is over {MAX_ID_BYTES} bytes long": [id.str.len_bytes() > MAX_ID_BYTES for id in ids],
        "an id holds a control character": [id.str.contains(r"[\x00\n]") for id in ids],
    }
    causes = (pl.when(pl.any_horizontal(found)).then(pl.lit(cause)) for cause, found in faults.items() if found)
    return rows.with_columns(pl.coalesce(PROBLEM, *causes))
