"""Ridge regression from resources to resources, solved densely within blocks of bounded size."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, in_parallel, slices
from studypath.data.sparse import Sparse, best
from studypath.models.counts import NEIGHBOURS

WHOLE_BLOCK = 4096
"""Up to this many active resources are solved together, exactly."""

_BLOCK_TARGETS, _BLOCK_CONTEXT = 1024, 1024

_ONE_AT_A_TIME = threading.Lock()
"""The limit on threads is global, so overlapping changes would restore the wrong one."""

Solver = Callable[[Floats, Ints, int], Floats]
"""Given the inverse of a block's regularised Gram matrix, its resources, and how many of the first are targets,
returns the weights from every resource of the block to each target."""


def solve_in_blocks(gram: Sparse, penalty: float, solver: Solver, also: Flags | bool = False) -> Sparse:
    """The strongest weights of each resource. Beyond one block, a target sees only its closest resources.

    The targets are the resources of `gram`, and any that `also` flags.
    """
    from scipy.linalg import lapack
    from threadpoolctl import threadpool_limits

    size = len(gram)
    rows, columns, values = [np.zeros(0, int)], [np.zeros(0, int)], [np.zeros(0, np.float32)]
    for block, targets in _blocks(gram, also):
        dense = submatrix(gram, block, block)
        dense[np.diag_indices(len(block))] += penalty
        # The matrix is symmetric, so its transpose hands LAPACK its own layout without a copy.
        # LAPACK's threads busy-wait for each other, which is many times slower when other work wants the cores.
        with _ONE_AT_A_TIME, threadpool_limits(1, "blas"):
            factor = lapack.spotrf(dense.T, lower=True, overwrite_a=True)[0]
            half = lapack.spotri(factor, lower=True, overwrite_c=True)[0]
        inverse = half + half.T
        inverse[np.diag_indices(len(block))] /= 2
        weights = solver(inverse, block, targets)
        weights[np.diag_indices(targets)] = 0
        keep = min(NEIGHBOURS, targets)
        strongest = _strongest(weights, keep)
        rows.append(block.repeat(keep))
        columns.append(block[strongest.ravel()])
        values.append(np.take_along_axis(weights, strongest, 1).ravel())
    found = Sparse.from_entries(np.concatenate(rows), np.concatenate(columns), np.concatenate(values), (size, size))
    return found.pruned(NEIGHBOURS)


def _strongest(weights: Floats, keep: int) -> Ints:
    """The columns of each row's largest magnitudes."""
    return np.vstack(list(in_parallel(lambda rows: best(np.abs(weights[rows]), keep)[0], slices(len(weights), 256))))


def submatrix(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    place = np.full(matrix.width, -1, np.int32)
    place[columns] = np.arange(len(columns))
    selector = Sparse.one_per_row(place, 1, len(columns)).where(place >= 0)
    dense = np.zeros((len(rows), len(columns)), np.float32)
    matrix.take(rows).add_product(selector, 1, dense)
    return dense


def _blocks(gram: Sparse, also: Flags | bool) -> Iterator[tuple[Ints, int]]:
    """Blocks of resources, targets first, in which every active resource is a target once."""
    activity = gram.row_sums() + 1e-6 * np.asarray(also)
    waiting = activity > 0
    if 0 < waiting.sum() <= WHOLE_BLOCK:
        yield np.flatnonzero(waiting), int(waiting.sum())
        return
    closeness = gram.with_values(gram.values / np.sqrt(activity[gram.rows] * activity[gram.columns])).pruned(NEIGHBOURS)
    while waiting.any():
        targets = np.zeros(0, int)
        pull = np.zeros(len(gram))
        while waiting.any() and len(targets) < _BLOCK_TARGETS:
            # Doubling follows a cluster outwards; when it is used up, the most active resource seeds the next.
            room = min(max(len(targets), 1), _BLOCK_TARGETS - len(targets))
            chosen = _largest(pull * waiting, room)
            if not len(chosen):
                chosen = _largest(activity * waiting, room)
            waiting[chosen] = False
            targets = np.append(targets, chosen)
            pull += closeness.take(chosen).column_sums()
        context = gram.take(targets).column_sums()
        context[targets] = 0
        yield np.append(targets, _largest(context, _BLOCK_CONTEXT)), len(targets)


def _largest(values: Any, count: int) -> Ints:
    """The places of up to `count` of the largest positive values."""
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]]
