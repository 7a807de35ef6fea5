"""The compiled loops behind `Sparse`. A sparse matrix arrives as its three arrays: starts, columns, values.

Indexes are unsigned where the loop is hot, which spares the check for negative indexes.
"""

from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, kernel

_REACHED, _OPENED = 1, 2


@kernel
def _sink(keys: Floats, places: Ints, size: int, key: float, place: Any) -> None:
    """Replace the root of a heap whose root is its worst entry. Of equal keys, the later place is worse."""
    parent = 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size:
            left, right = keys[child], keys[child + 1]
            child += int((right < left) | ((right == left) & (places[child + 1] > places[child])))
        if keys[child] > key or (keys[child] == key and places[child] <= place):
            break
        keys[parent], places[parent] = keys[child], places[child]
        parent = child
    keys[parent], places[parent] = key, place


@kernel
def _sort_heap(keys: Floats, places: Ints) -> None:
    for size in range(len(keys) - 1, 0, -1):
        key, moved = keys[size], np.int64(places[size])
        keys[size], places[size] = keys[0], places[0]
        _sink(keys, places, size, key, moved)


@kernel
def best_of_rows(scores: Floats, keys: Floats, places: Ints) -> None:
    """Fill each row of `keys` and `places`, which start as minus infinity and 0, with the best scores, best first."""
    count = keys.shape[1]
    for row in range(len(scores)):
        given, top, where = scores[row], keys[row], places[row]
        worst = top[0]
        for place in range(len(given)):
            if given[place] > worst:
                _sink(top, where, count, given[place], place)
                worst = top[0]
        _sort_heap(top, where)


@kernel
def add_tracked(
    starts: Ints, columns: Ints, values: Floats, starts2: Ints, columns2: Ints, values2: Floats, weight: float,
    sums: Floats, marks: Ints, reached: Ints, counts: Ints,
) -> None:  # fmt: skip
    """As `add_product`, but it marks each column that it adds to, and lists it in `reached`."""
    for row in range(len(starts) - 1):
        own_sums, own_marks, own_reached, count = sums[row], marks[row], reached[row], np.uint64(counts[row])
        for entry in range(starts[row], starts[row + 1]):
            middle, factor = columns[entry], np.float32(values[entry] * weight)
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                column = np.uint32(columns2[other])
                own_sums[column] += factor * values2[other]
                own_reached[count] = column
                count += np.uint64(own_marks[column] == 0)
                own_marks[column] = _REACHED
        counts[row] = count


@kernel
def best_of_tracked(
    sums: Floats, marks: Ints, reached: Ints, counts: Ints, opened_starts: Ints, opened: Ints, public: Flags,
    group: Ints, common: Floats, boost: Floats, order: Ints, keys: Floats, places: Ints,
) -> None:  # fmt: skip
    """As `best_of_rows`, and it clears what `add_tracked` left. `order` has the public columns by common score."""
    size = keys.shape[1]
    for row in range(len(keys)):
        top, where, base, count = keys[row], places[row], common[group[row]], counts[row]
        for column in opened[opened_starts[row] : opened_starts[row + 1]]:
            reached[row, count] = column
            count += marks[row, column] == 0
            marks[row, column] = _OPENED
        for column in reached[row, :count]:
            key = (sums[row, column] + base[column]) * boost[column]
            better = key > top[0] or (key == top[0] and column < where[0])
            if better and (public[column] or marks[row, column] == _OPENED):
                _sink(top, where, size, key, np.int64(column))
        for column in order[group[row]]:
            key = base[column] * boost[column]
            if key < top[0] or (key == top[0] and column > where[0]):
                break
            if not marks[row, column]:
                _sink(top, where, size, key, np.int64(column))
        for column in reached[row, :count]:
            sums[row, column] = marks[row, column] = 0
        counts[row] = 0
        _sort_heap(top, where)


@kernel
def add_product(
    starts: Ints, columns: Ints, values: Floats, starts2: Ints, columns2: Ints, values2: Floats,
    weight: float, out: Floats,
) -> None:  # fmt: skip
    for row in range(len(starts) - 1):
        sums = out[row]
        for entry in range(starts[row], starts[row + 1]):
            middle, factor = columns[entry], np.float32(values[entry] * weight)
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                sums[np.uint32(columns2[other])] += factor * values2[other]


@kernel
def product_with_dense(starts: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats) -> None:
    """`out` is the transpose of the product. Four entries share each pass over the sums."""
    sums = np.empty(dense.shape[1], np.float32)
    for row in range(len(starts) - 1):
        sums[:] = 0
        rest = starts[row + 1] - (starts[row + 1] - starts[row]) % 4
        for at in range(starts[row], rest, 4):
            a, b, c, d = dense[columns[at]], dense[columns[at + 1]], dense[columns[at + 2]], dense[columns[at + 3]]
            of_a, of_b, of_c, of_d = values[at], values[at + 1], values[at + 2], values[at + 3]
            for place in range(len(sums)):
                sums[place] += of_a * a[place] + of_b * b[place] + of_c * c[place] + of_d * d[place]
        for at in range(rest, starts[row + 1]):
            a, of_a = dense[columns[at]], values[at]
            for place in range(len(sums)):
                sums[place] += of_a * a[place]
        for place in range(len(sums)):
            out[place, row] = sums[place]


@kernel
def add_multiples(values: Floats, shares: Floats, out: Floats) -> None:
    for row in range(len(out)):
        sums, share = out[row], shares[row]
        for column in range(len(values) if share else 0):
            sums[column] += share * values[column]


@kernel
def product_at(
    starts: Ints, columns: Ints, values: Floats, starts2: Ints, columns2: Ints, values2: Floats,
    sums: Floats, wanted: Ints, out: Floats,
) -> None:  # fmt: skip
    for row in range(len(wanted)):
        # Only the wanted sums are ever read, so the others are never cleared.
        for column in wanted[row]:
            sums[column] = 0
        for entry in range(starts[row], starts[row + 1]):
            middle, factor = columns[entry], values[entry]
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                sums[np.uint32(columns2[other])] += factor * values2[other]
        for place in range(wanted.shape[1]):
            out[row, place] = sums[wanted[row, place]]


@kernel
def similarity_at(
    starts: Ints, columns: Ints, values: Floats, starts2: Ints, columns2: Ints, values2: Floats,
    starts3: Ints, columns3: Ints, values3: Floats, profile: Floats, wanted: Ints, out: Floats,
) -> None:  # fmt: skip
    for row in range(len(wanted)):
        for entry in range(starts[row], starts[row + 1]):
            middle, factor = columns[entry], values[entry]
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                profile[np.uint32(columns2[other])] += factor * values2[other]
        for place in range(wanted.shape[1]):
            middle, total = wanted[row, place], np.float32(0)
            for other in range(np.uint64(starts3[middle]), np.uint64(starts3[middle + 1])):
                total += profile[np.uint32(columns3[other])] * values3[other]
            out[row, place] = total
        for entry in range(starts[row], starts[row + 1]):
            middle = columns[entry]
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                profile[np.uint32(columns2[other])] = 0


@kernel
def _cut(sizes: Ints, keep: int) -> tuple[int, int]:
    """The `keep` largest sizes are those above the first number, and as many of those equal to it as the second says.

    Counting is done for many sizes at a time and with no branches, so bisection is several times as fast as a heap.
    """
    low, high = -1, 2**31 - 1
    above_high = 0
    while high - low > 1:
        middle, above = np.int32((low + high) >> 1), np.int32(0)
        for place in range(len(sizes)):
            above = np.int32(above + np.int32(sizes[place] > middle))
        if above > keep:
            low = int(middle)
        else:
            high, above_high = int(middle), int(above)
            if above == keep:
                break
    return high, keep - above_high


@kernel
def product(
    starts: Ints, columns: Ints, values: Floats, starts2: Ints, columns2: Ints, values2: Floats, keep: int,
    sums: Floats, last_row: Ints, reached: Ints, found: Floats, sizes: Ints,
    out_starts: Ints, out_columns: Ints, out_values: Floats,
) -> None:  # fmt: skip
    """Gustavson's row-by-row product, keeping the `keep` entries of largest magnitude in each row.

    `sizes` is `found` seen as integers, whose order is that of the magnitudes once the sign is dropped.
    """
    size = 0
    for row in range(len(starts) - 1):
        count = 0
        for entry in range(starts[row], starts[row + 1]):
            middle, factor = columns[entry], values[entry]
            for other in range(np.uint64(starts2[middle]), np.uint64(starts2[middle + 1])):
                column = np.uint32(columns2[other])
                sums[column] += factor * values2[other]
                reached[np.uint64(count)] = column
                count += last_row[column] != row
                last_row[column] = row
        for place in range(count):
            found[place] = abs(sums[np.uint32(reached[place])])
        least, ties = _cut(sizes[:count], keep) if count > keep else (0, 0)
        for place in range(count):
            column, tied = np.uint32(reached[place]), (sizes[place] == least) & (ties > 0) & (least > 0)
            out_columns[np.uint64(size)], out_values[np.uint64(size)] = column, sums[column]
            size += (sizes[place] > least) | tied
            ties -= tied
            sums[column] = 0
        out_starts[row + 1] = size
