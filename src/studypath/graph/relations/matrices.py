"""SciPy's compressed-row matrices, read at chosen pairs of rows so that no full product is ever formed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from studypath.data.arrays import Flags, Floats, Ints, kernel
from studypath.data.sparse import Sparse

Matrix = Any

_ENTRIES = 10_000_000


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


def affordable(rows: int, most: int) -> int:
    """How many entries each of so many rows may keep: `most`, or fewer where they would not fit in memory."""
    return max(min(_ENTRIES // max(rows, 1), most), 1)


def longest_affordable(sizes: Ints, most: int) -> int:
    """The length, up to `most`, to which rows of these sizes must be cut so that they fit in memory."""
    while most > 1 and np.minimum(sizes, most).sum() > _ENTRIES:
        most //= 2
    return most


def lengths(matrix: Matrix, rows: Ints) -> Ints:
    return np.asarray(matrix.indptr[rows + 1] - matrix.indptr[rows])


def at(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    found = entries(matrix, rows, columns)
    return np.where(found < 0, 0, matrix.data[found]) if matrix.nnz else np.zeros(len(rows), np.float32)


def entries(matrix: Matrix, rows: Ints, columns: Ints) -> Ints:
    """The place of each cell among the matrix's entries, which are in order of row and column; or -1."""
    found = np.array(rows, np.int32)
    _find_entries(*_layout(matrix), found, np.ascontiguousarray(columns, np.int32))
    return found


def _layout(matrix: Matrix) -> tuple[Ints, Ints]:
    matrix.sum_duplicates()
    return np.ascontiguousarray(matrix.indptr, np.int32), np.ascontiguousarray(matrix.indices, np.int32)


@kernel
def _first_from(columns: Ints, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = low + (high - low) // 2
        if columns[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _find_entries(starts: Ints, columns: Ints, rows: Ints, wanted: Ints) -> None:
    """Replaces each row by its entry in the wanted column, or -1. SciPy would read the whole of each long row."""
    for number in range(len(rows)):
        stop = int(starts[rows[number] + 1])
        entry = _first_from(columns, int(starts[rows[number]]), stop, wanted[number])
        rows[number] = entry if entry < stop and columns[entry] == wanted[number] else -1


@kernel
def _find_matches(
    starts: Ints, columns: Ints, starts2: Ints, columns2: Ints, first: Ints, second: Ints, found: Ints
) -> int:  # fmt: skip
    """Fills rows of `found` with a pair and its two entries in one column, and returns how many."""
    count = 0
    for pair in range(len(first)):
        other, stop = int(starts2[second[pair]]), int(starts2[second[pair] + 1])
        for entry in range(starts[first[pair]], starts[first[pair] + 1]):
            other = _first_from(columns2, other, stop, columns[entry])
            if other == stop:
                break
            if columns2[other] == columns[entry]:
                found[count, 0], found[count, 1], found[count, 2] = pair, entry, other
                count += 1
    return count


def matches(left: Matrix, first: Ints, right: Matrix, second: Ints) -> Matches:
    """Pairs row `first[i]` of `left` with row `second[i]` of `right`. The work grows with the left rows alone."""
    first, second = np.array(first, np.int32), np.array(second, np.int32)
    found = np.empty((lengths(left, first).sum(), 3), np.int32)
    found = found[: _find_matches(*_layout(left), *_layout(right), first, second, found)]
    pair, entry, other = found[right.data[found[:, 2]] != 0].T
    return Matches(pair.astype(np.int64), left.indices[entry], left.data[entry], right.data[other], len(first))


def shared(matrix: Matrix, first: Ints, second: Ints) -> Matches:
    """`matches` within one matrix, walking the shorter row of each pair."""
    swap = lengths(matrix, first) > lengths(matrix, second)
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
