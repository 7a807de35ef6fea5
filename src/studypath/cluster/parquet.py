"""Partitions of histories as Parquet files: one of steps, and one of where each history lies in them."""

import hashlib
import threading
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from studypath.cluster.scratch import new_path, writing_in
from studypath.data.arrays import Ints, expand
from studypath.data.histories import Histories, Said, Steps

_SAID = pl.List(pl.Struct({"stance": pl.String, "node": pl.Int64, "time": pl.Float64}))


class Partition(NamedTuple):
    steps: Path
    histories: Path
    sizes: list[int]
    """The number of histories in each of its parts."""
    resource_count: int

    def read(self) -> list[Histories]:
        steps = Steps(*(column.to_numpy(writable=True) for column in pl.read_parquet(self.steps, glob=False)))
        table = pl.read_parquet(self.histories, glob=False)
        begin, end = (table[name].to_numpy(writable=True) for name in ("begin", "end"))
        searches, said = (_by_row(table, name) for name in ("search", "statements"))
        statements = {row: [Said(**one) for one in own] for row, own in said.items()}
        whole = Histories(steps, begin, end, self.resource_count, searches, {**statements})
        stops = np.cumsum(self.sizes).tolist()
        return [whole.take(slice(stop - size, stop)) for size, stop in zip(self.sizes, stops, strict=True)]


class PartitionWriter:
    """Several scorers count the same partitions, whose steps are written once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._written: dict[tuple[int, ...], dict[bytes, Path]] = {}

    def write(self, parts: Sequence[Histories]) -> Partition:
        """The parts share their steps. Only those that they use are written, each once."""
        begin, end = np.concatenate([part.begin for part in parts]), np.concatenate([part.end for part in parts])
        starts, stops, moved = _compacted(begin, end)
        sizes = [len(part) for part in parts]
        placed = list(zip(np.cumsum([0, *sizes]).tolist(), parts, strict=False))
        searches = {first + row: text for first, part in placed for row, text in part.searches.items()}
        said = {
            first + row: [one._asdict() for one in own]
            for first, part in placed
            for row, own in part.statements.items()
        }
        table = pl.DataFrame({"begin": moved, "end": (moved + (end - begin)).astype(end.dtype)})
        table = _with_column(_with_column(table, "search", searches, pl.String()), "statements", said, _SAID)
        return Partition(self._steps(parts[0].steps, starts, stops), self._saved(table), sizes, parts[0].resource_count)

    def _steps(self, steps: Steps, starts: Ints, stops: Ints) -> Path:
        identity, runs = tuple(map(id, steps)), hashlib.sha256(starts.tobytes() + stops.tobytes()).digest()
        with self._lock:
            if identity not in self._written:
                self._written[identity] = {}
                # Once a column is freed, another array may take its address.
                for column in steps:
                    weakref.finalize(column, self._written.pop, identity, None)
            files = self._written[identity]
            if runs not in files:
                used = slice(starts[0], stops[0]) if len(starts) == 1 else expand(starts, stops)[1]
                files[runs] = self._saved(
                    pl.DataFrame({name: column[used] for name, column in steps._asdict().items()})
                )
            return files[runs]

    def _saved(self, table: pl.DataFrame) -> Path:
        path = new_path(self._folder, ".parquet")
        with writing_in(self._folder), path.open("wb") as file:
            try:
                table.write_parquet(file, compression="uncompressed", statistics=False)
            except pl.exceptions.ComputeError as error:
                # Which is how Polars reports a full disk.
                raise OSError(str(error).rpartition("error: ")[2]) from None
        return path


def _with_column(table: pl.DataFrame, name: str, by_row: Mapping[int, object], kind: pl.DataType) -> pl.DataFrame:
    """An empty column is left out, since it is slow to make and to write."""
    return table.with_columns(pl.Series(name, list(map(by_row.get, range(table.height))), kind)) if by_row else table


def _by_row(table: pl.DataFrame, name: str) -> dict[int, Any]:
    return dict(table.select(name).with_row_index().drop_nulls().rows()) if name in table else {}


def _compacted(begin: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
    """The runs of steps that these ranges cover, and where each range begins once the runs are put end to end."""
    if not len(begin):
        return begin, end, begin
    order = begin.argsort()
    reach = np.maximum.accumulate(end[order])
    gaps = np.flatnonzero(begin[order][1:] > reach[:-1])
    starts, stops = begin[order][np.append(0, gaps + 1)], reach[np.append(gaps, -1)]
    shifts = stops - (stops - starts).cumsum()
    return starts, stops, (begin - shifts[starts.searchsorted(begin, "right") - 1]).astype(begin.dtype)
