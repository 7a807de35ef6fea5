"""Ridge regression from resources to resources, solved densely within blocks of bounded size."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, in_parallel, padded
from studypath.data.sparse import Sparse, best
from studypath.models.base import Edits, TableScorer
from studypath.models.counts import counts_kept, neighbours_kept

WHOLE_BLOCK = 4096
"""Up to this many active resources are solved together, exactly."""

_MOST_TARGETS = 1024
_DAMPING = 0.1

_ONE_AT_A_TIME = threading.Lock()
"""The limit on threads is global, so overlapping changes would restore the wrong one."""

Solver = Callable[[Floats, Ints, int], Floats]
"""Given the inverse of a block's regularised Gram matrix, its resources, and how many of the first are targets,
returns the weights from every resource of the block to each target."""


@dataclass(frozen=True)
class RidgeScorer(TableScorer):
    seen: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """The Gram matrix's diagonal: how much evidence each row of the table rests on."""

    def updated(self, edits: Edits) -> Self:
        return replace(super().updated(edits), seen=padded(self.seen, len(edits.catalogue)))

    def corrected(self, inputs: Sparse, outputs: Sparse, weights: Floats, penalty: float) -> Self:
        """After one step down the error on more examples, of which those with a negative weight are taken back.

        The step of each row is a bound on its curvature, so it never overshoots on the new examples.
        """
        keep, weighted = neighbours_kept(len(self.table)), inputs.scaled(weights)
        foreseen = inputs.times(self.table, 4 * keep)
        errors = Sparse.total([outputs, foreseen.with_values(-foreseen.values)])
        slope = weighted.transposed().times(errors, 2 * keep).without_diagonal()
        seen = np.maximum(self.seen + inputs.with_values(inputs.values * weighted.values).column_sums(), 0)
        curvature = inputs.scaled(np.maximum(weights, 0) * inputs.row_sums()).column_sums()
        table = Sparse.total([self.table, slope.scaled(1 / (self.seen + penalty + curvature))], keep)
        return replace(self, table=table, seen=seen)


def solve_in_blocks(gram: Sparse, penalty: float, solver: Solver, also: Flags | bool = False) -> Sparse:
    """The strongest weights of each resource. Beyond one block, a target sees only its closest resources.

    The targets are the resources of `gram`, and any that `also` flags.
    """
    from scipy.linalg import lapack
    from threadpoolctl import ThreadpoolController

    size, threads = len(gram), ThreadpoolController()
    most = neighbours_kept(size)

    def inverted(dense: Floats) -> Floats | None:
        # The matrix is symmetric, so its transpose hands LAPACK its own layout without a copy.
        # LAPACK's threads busy-wait for each other, which is many times slower when other work wants the cores.
        with _ONE_AT_A_TIME, threads.limit(limits=1, user_api="blas"):
            factor, failed = lapack.spotrf(dense.T, lower=True, overwrite_a=True)
            half = None if failed else lapack.spotri(factor, lower=True, overwrite_c=True)[0]
        if half is None or half.diagonal().max() * penalty > 2:
            return None
        inverse: Floats = half + half.T
        inverse[np.diag_indices(len(dense))] /= 2
        return inverse

    def solved(job: tuple[Ints, int]) -> tuple[Ints, Sparse]:
        (block, targets), inverse, damping = job, None, 0.0
        # Where counts were dropped the matrix may not be positive definite, until its diagonal is raised.
        while inverse is None:
            dense = gram.within(block, block).dense()
            if counts_kept(size) < size:
                dense = np.maximum(dense, dense.T)
            dense[np.diag_indices(len(block))] += penalty + damping * dense.diagonal()
            inverse, damping = inverted(dense), 3 * damping or _DAMPING
        weights = solver(inverse, block, targets)
        weights[np.diag_indices(targets)] = 0
        return block, _strongest(weights, block[:targets], size, most)

    found = list(in_parallel(solved, _blocks(gram, also)))
    if not found:
        return Sparse.from_entries([], [], 0, (size, size))
    owners = Sparse.one_per_row(np.concatenate([block for block, _ in found]), 1, size).transposed()
    rows = Sparse.stack([rows for _, rows in found])
    del found
    return owners.times(rows, most)


def _strongest(weights: Floats, columns: Ints, width: int, keep: int) -> Sparse:
    """The largest magnitudes of each row, in the given columns."""
    count = len(columns)
    places = np.tile(np.arange(count, dtype=np.int32), len(weights))
    kept = Sparse(np.arange(len(weights) + 1) * count, places, weights.ravel(), count).pruned(keep)
    return Sparse(kept.starts, columns.astype(np.int32)[kept.columns], kept.values, width)


def _blocks(gram: Sparse, also: Flags | bool) -> Iterator[tuple[Ints, int]]:
    """Blocks of resources, targets first, in which every active resource is a target once."""
    activity = gram.row_sums() + 1e-6 * np.asarray(also)
    waiting = activity > 0
    if 0 < waiting.sum() <= WHOLE_BLOCK:
        yield np.flatnonzero(waiting), int(waiting.sum())
        return
    most = min(_MOST_TARGETS, 2 * counts_kept(len(gram)))
    scale = (1 / np.sqrt(activity + 1e-12)).astype(np.float32)
    seeds = (seed for seed in np.argsort(-activity, kind="stable").tolist() if waiting[seed])
    while True:
        targets, pull = np.zeros(0, int), Sparse.from_entries([], [], 0, (1, len(gram)))
        while len(targets) < most:
            # Doubling follows a cluster outwards; when it is used up, the most active resources seed the next.
            room = min(max(len(targets), 1), most - len(targets))
            chosen = _largest(pull.columns, pull.values * scale[pull.columns] * waiting[pull.columns], room)
            if not len(chosen) and not len(chosen := np.fromiter(islice(seeds, room), int)):
                break
            waiting[chosen] = False
            targets = np.append(targets, chosen)
            pull = _row(targets, scale[targets], len(gram)).times(gram)
        if not len(targets):
            return
        near = _row(targets, np.ones(len(targets)), len(gram)).times(gram)
        context = _largest(near.columns, near.values * ~np.isin(near.columns, targets), most)
        yield np.append(targets, context), len(targets)


def _row(columns: Ints, values: Floats, width: int) -> Sparse:
    return Sparse(np.array([0, len(columns)]), columns.astype(np.int32), values.astype(np.float32), width)


def _largest(places: Ints, values: Floats, count: int) -> Ints:
    """The places of up to `count` of the largest positive values."""
    chosen, found = best(values[None].astype(np.float32), min(count, len(values)))
    return places[chosen[found > 0]]
