"""A compressed-row matrix with the few products that scoring needs.

SciPy's matrices cost tens of microseconds to create and cannot prune while they multiply, so they are used only
for fitting, through `scipy` and `from_scipy`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from studypath.data import sparse_kernels
from studypath.data.arrays import THREADS, Flags, Floats, Ints, expand, in_parallel, padded, scratch, slices

_ROWS_PER_JOB, _JOBS = 256, 16 * THREADS
_TILE = 128
"""So many rows of a dense factor stay in a core's cache while every entry passes."""


def best(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's highest scores, best first and earlier columns first among equals.

    A row with too few finite scores is filled with column 0 and minus infinity.
    """
    values = np.full((len(scores), count), -np.inf, np.float32)
    columns = np.zeros(values.shape, np.int32)
    if count:
        sparse_kernels.best_of_rows(scores, values, columns)
    return columns, values


@dataclass(frozen=True)
class Sparse:
    starts: Ints
    columns: Ints
    values: Floats
    width: int

    @staticmethod
    def from_scipy(matrix: Any) -> "Sparse":
        rows = matrix.tocsr()
        return Sparse(
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int32, copy=False),
            rows.data.astype(np.float32, copy=False),
            int(rows.shape[1]),
        )

    @staticmethod
    def from_entries(rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> "Sparse":
        """Entries in the same cell add up."""
        from scipy.sparse import coo_array

        cells = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
        return Sparse.from_scipy(coo_array((np.full(len(cells[0]), values, np.float32), cells), shape))

    @staticmethod
    def one_per_row(columns: Ints, values: ArrayLike, width: int) -> "Sparse":
        count = len(columns)
        return Sparse(np.arange(count + 1), columns.astype(np.int32), np.full(count, values, np.float32), width)

    @staticmethod
    def identity(size: int) -> "Sparse":
        return Sparse.one_per_row(np.arange(size), 1, size)

    @staticmethod
    def of_rows(rows: Ints, columns: Ints, values: ArrayLike, shape: tuple[int, int]) -> "Sparse":
        """Made without SciPy, which a single list cannot afford to import. Entries in the same cell stay apart."""
        order = np.argsort(rows, kind="stable")
        starts = rows[order].searchsorted(np.arange(shape[0] + 1))
        return Sparse(starts, columns[order].astype(np.int32), np.full(len(rows), values, np.float32)[order], shape[1])

    @staticmethod
    def total(parts: Sequence["Sparse"], keep: int | None = None) -> "Sparse":
        """The sum of matrices of one shape, with at most `keep` entries in each row."""

        def add(rows: slice) -> Sparse:
            count = rows.stop - rows.start
            stacked = Sparse.stack([part.band(rows) for part in parts])
            places = np.arange(len(stacked), dtype=np.int32).reshape(-1, count).T.ravel()
            each = Sparse(np.arange(count + 1) * len(parts), places, np.ones(len(places), np.float32), len(places))
            return each._times(stacked, keep, slice(0, count))

        return parts[0]._by_bands(add) if len(parts[0]) else parts[0]

    @staticmethod
    def stack(parts: Sequence["Sparse"]) -> "Sparse":
        lengths = np.concatenate([[0], *(part.lengths for part in parts)])
        columns = np.concatenate([part.columns for part in parts])
        values = np.concatenate([part.values for part in parts])
        return Sparse(lengths.cumsum(), columns, values, max(part.width for part in parts))

    def scipy(self) -> Any:
        """A SciPy matrix over a copy, since SciPy sorts its operands in place."""
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32 if len(self.columns) < 2**31 else np.int64)
        return csr_array((self.values, self.columns, starts), (len(self), self.width), copy=True)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __add__(self, other: "Sparse") -> "Sparse":
        return Sparse.from_scipy(self.scipy() + other.scipy())

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.arange(len(self)).repeat(self.lengths)

    @property
    def _arrays(self) -> tuple[Ints, Ints, Floats]:
        return self.starts, self.columns, self.values

    def row(self, row: int) -> dict[int, float]:
        entries = slice(self.starts[row], self.starts[row + 1])
        return dict(zip(self.columns[entries].tolist(), self.values[entries].tolist(), strict=True))

    def entries(self, rows: Ints) -> tuple[Ints, Ints]:
        """For every entry of the given rows: its place in `rows`, and its place in `columns` and `values`."""
        return expand(self.starts[rows], self.starts[rows + 1])

    def take(self, rows: Ints) -> "Sparse":
        entries = self.entries(rows)[1]
        starts = np.concatenate([[0], (self.starts[rows + 1] - self.starts[rows]).cumsum()])
        return Sparse(starts, self.columns[entries], self.values[entries], self.width)

    def band(self, rows: slice) -> "Sparse":
        """A run of rows, which copies no entries."""
        starts = self.starts[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        return Sparse(starts - starts[0], self.columns[entries], self.values[entries], self.width)

    def where(self, kept: ArrayLike) -> "Sparse":
        """Only the entries that are flagged."""
        entries = np.flatnonzero(kept)
        return Sparse(entries.searchsorted(self.starts), self.columns[entries], self.values[entries], self.width)

    def within(self, rows: Ints, columns: Ints) -> "Sparse":
        """The given rows and distinct columns, in that order."""
        place = np.full(self.width, -1, np.int32)
        place[columns] = np.arange(len(columns))
        taken = self.take(rows)
        inside = Sparse(taken.starts, place[taken.columns], taken.values, len(columns))
        return inside.where(inside.columns >= 0)

    def dense(self) -> Floats:
        cells = np.zeros((len(self), self.width), np.float32)
        Sparse.identity(len(self)).add_product(self, 1, cells)
        return cells

    def with_values(self, values: ArrayLike) -> "Sparse":
        whole = isinstance(values, np.ndarray) and values.shape == self.values.shape
        values = np.ascontiguousarray(values, np.float32) if whole else np.full(len(self.values), values, np.float32)
        return replace(self, values=values)

    def resized(self, height: int, width: int) -> "Sparse":
        return replace(self, starts=padded(self.starts, height + 1, self.starts[-1]), width=width)

    def transposed(self) -> "Sparse":
        return Sparse.from_scipy(self.scipy().T)

    def without_diagonal(self) -> "Sparse":
        return self.where(~self._on_diagonal())

    def diagonal(self) -> Floats:
        diagonal, entries = np.zeros(len(self), np.float32), self._on_diagonal()
        diagonal[self.columns[entries]] = self.values[entries]
        return diagonal

    def _on_diagonal(self) -> Flags:
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths) == self.columns

    def row_sums(self) -> Floats:
        sums, filled = np.zeros(len(self), np.float32), self.lengths > 0
        sums[filled] = np.add.reduceat(self.values, self.starts[:-1][filled], dtype=float)
        return sums

    def column_sums(self) -> Floats:
        return np.bincount(self.columns, self.values, self.width).astype(np.float32)

    def scaled(self, rows: Floats) -> "Sparse":
        return self.with_values(self.values * rows.repeat(self.lengths))

    def shares(self, shrink: float = 1e-12) -> "Sparse":
        """Each row divided by its sum plus `shrink`, so that rows with little evidence claim less."""
        return self.scaled(1 / (self.row_sums() + shrink))

    def unit_rows(self) -> "Sparse":
        return self.scaled(1 / np.sqrt(self.with_values(self.values**2).row_sums() + 1e-12))

    def pruned(self, keep: int) -> "Sparse":
        """Only the `keep` entries of largest magnitude in each row."""
        return Sparse.identity(len(self)).times(self, keep)

    def times(self, other: "Sparse", keep: int | None = None) -> "Sparse":
        """The matrix product, with at most `keep` entries in each row."""
        return self._by_bands(lambda rows: self._times(other, keep, rows))

    def _by_bands(self, make: Callable[[slice], "Sparse"]) -> "Sparse":
        if len(self) <= _ROWS_PER_JOB:
            return make(slice(0, len(self)))
        return Sparse.stack(list(in_parallel(make, slices(len(self), max(_ROWS_PER_JOB, len(self) // _JOBS)))))

    def _times(self, other: "Sparse", keep: int | None, rows: slice) -> "Sparse":
        limit = min(keep or other.width, other.width)
        starts = self.starts[rows.start : rows.stop + 1]
        middle = self.columns[starts[0] : starts[-1]]
        work = int(other.starts[1:][middle].sum() - other.starts[middle].sum())
        room = min(work, limit * (len(starts) - 1)) + 1
        out = np.zeros(len(starts), np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
        found = np.empty(other.width, np.float32)
        sparse_kernels.product(
            starts, self.columns, self.values, *other._arrays, int(limit),
            np.zeros(other.width, np.float32), np.full(other.width, -1, np.int32),
            np.empty(other.width + 1, np.int32), found, found.view(np.int32), *out,
        )  # fmt: skip
        return Sparse(out[0], out[1][: out[0][-1]], out[2][: out[0][-1]], other.width)

    def after(self, dense: Floats) -> Floats:
        """(dense @ self)"""
        by_column, out = self.transposed(), np.empty((len(dense), self.width), np.float32)

        def fill(rows: slice) -> None:
            sparse_kernels.product_with_dense(*by_column._arrays, np.ascontiguousarray(dense[rows].T), out[rows])

        list(in_parallel(fill, slices(len(dense), _TILE)))
        return out

    def add_product(self, other: "Sparse", weight: float, out: Floats) -> None:
        """Add `weight` times the matrix product to a dense array."""
        sparse_kernels.add_product(*self._arrays, *other._arrays, float(weight), out)

    def product_at(self, other: "Sparse", wanted: Ints) -> Floats:
        """The matrix product in the columns that `wanted` names for each row."""
        out = np.empty(wanted.shape, np.float32)
        sums = scratch("product_at", other.width, np.float32)
        sparse_kernels.product_at(*self._arrays, *other._arrays, sums, wanted, out)
        return out

    def similarity_at(self, left: "Sparse", right: "Sparse", wanted: Ints) -> Floats:
        """(self @ left @ right.T) in the columns that `wanted` names for each row."""
        out, profile = np.empty(wanted.shape, np.float32), scratch("similarity_at", left.width, np.float32)
        sparse_kernels.similarity_at(*self._arrays, *left._arrays, *right._arrays, profile, wanted, out)
        return out


def tf_idf(counts: Sparse) -> Sparse:
    """Rows of unit length in which a term counts less the more resources have it."""
    holders = np.bincount(counts.columns, minlength=counts.width)
    rarity = np.log((len(counts) + 1) / (holders + 0.5))
    return counts.with_values(counts.values * rarity[counts.columns]).unit_rows()
