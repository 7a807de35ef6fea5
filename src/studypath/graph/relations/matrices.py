"""SciPy's compressed-row matrices, read at chosen pairs of rows so that no full product is ever formed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from studypath.data.arrays import Flags, Floats, Ints, expand
from studypath.data.sparse import Sparse

Matrix = Any


class Matches(NamedTuple):
    """The columns in which both rows of a pair have an entry, with the two values."""

    pair: Ints
    column: Ints
    first: Floats
    second: Floats
    pair_count: int

    def total(self, values: Floats | Flags | None = None) -> Floats:
        return np.bincount(self.pair, values, self.pair_count).astype(float)

    def dot(self) -> Floats:
        return self.total(self.first * self.second)


def counted(rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Matrix:
    """Entries in the same cell add up."""
    return Sparse.from_entries(rows, columns, values, shape).scipy()


def least(rows: Ints, columns: Ints, values: Floats | Ints, shape: tuple[int, int]) -> Matrix:
    """Each cell holds the least of its entries, which must not be zero."""
    order = np.argsort(values, kind="stable")
    kept = order[np.unique((rows.astype(np.int64) * shape[1] + columns)[order], return_index=True)[1]]
    return counted(rows[kept], columns[kept], values[kept], shape)


def at(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    # Sorted rows are searched by halves.
    matrix.sum_duplicates()
    return matrix[rows, columns] if len(rows) and matrix.nnz else np.zeros(len(rows), np.float32)


def matches(left: Matrix, first: Ints, right: Matrix, second: Ints) -> Matches:
    """Pairs row `first[i]` of `left` with row `second[i]` of `right`. The work grows with the left rows alone."""
    left.sum_duplicates()
    pair, entry = expand(left.indptr[first], left.indptr[first + 1])
    found = at(right, second[pair], left.indices[entry])
    hit = np.flatnonzero(found)
    return Matches(pair[hit], left.indices[entry[hit]], left.data[entry[hit]], found[hit], len(first))


def shared(matrix: Matrix, first: Ints, second: Ints) -> Matches:
    """`matches` within one matrix, walking the shorter row of each pair."""
    lengths = np.diff(matrix.indptr)
    swap = lengths[first] > lengths[second]
    found = matches(matrix, np.where(swap, second, first), matrix, np.where(swap, first, second))
    swap, values = swap[found.pair], (found.first, found.second)
    return found._replace(first=np.where(swap, *values[::-1]), second=np.where(swap, *values))


def product(left: Matrix, right: Matrix, keep: int) -> Matrix:
    """The matrix product, with only the largest entries of each row."""
    return Sparse.from_scipy(left).times(Sparse.from_scipy(right), keep).scipy()


def strongest(matrix: Matrix, keep: int) -> Matrix:
    return Sparse.from_scipy(matrix).pruned(keep).scipy()


def shares(matrix: Matrix) -> Matrix:
    return Sparse.from_scipy(matrix).shares().scipy()


def unit_rows(matrix: Matrix) -> Matrix:
    return Sparse.from_scipy(matrix).unit_rows().scipy()


def flags(matrix: Matrix) -> Matrix:
    return (matrix > 0).astype(np.float32).tocsr()
