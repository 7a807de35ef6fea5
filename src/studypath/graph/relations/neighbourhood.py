"""What the links that teachers gave say about a pair that they do not link."""

from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.graph.relations.matrices import (
    Matrix,
    affordable,
    at,
    counted,
    flags,
    lengths,
    matches,
    product,
    shared,
    shares,
    unit_rows,
)

_KEEP = 64
_LONGEST_PATH = 4
_TABLES = 4
"""The tables share one budget of memory, as this many of equal size would."""


class _Side(NamedTuple):
    """The links read forwards, or backwards."""

    reverse: Matrix
    unit: Matrix
    paths: Matrix
    reach: Matrix
    linked_alike: Matrix
    sizes: tuple[Floats, Floats, Floats]
    """Each concept's links, what it reaches, and the links of those that resemble it."""

    @staticmethod
    def of(links: Matrix, reverse: Matrix, alike: Matrix, keep: int) -> "_Side":
        paths = links
        for _ in range(_LONGEST_PATH - 1):
            paths = links + 0.3 * product(links, paths, 2 * keep)
        unit, reach, degree = unit_rows(links), flags(paths), np.diff(links.indptr)
        sizes = degree, np.log1p(np.diff(reach.indptr)), alike @ np.log1p(degree)
        return _Side(reverse, unit, paths, reach, product(unit, unit.T, keep), sizes)


class Neighbourhood:
    """From `edges` (rows of prerequisite and dependant) and from similarity in the text."""

    def __init__(self, edges: Ints, alike: Matrix) -> None:
        forward = counted(edges[:, 0], edges[:, 1], 1, alike.shape)
        backward = forward.T.tocsr()
        either = forward + backward
        keep, step = affordable(_TABLES * int(np.count_nonzero(np.diff(either.indptr))), _KEEP), shares(either)
        walk = product(step, step, keep)
        self._alike, self._either = alike, unit_rows(either)
        self._nearby = unit_rows(step + walk + product(walk, step, keep))
        self._sides = _Side.of(forward, backward, alike, keep), _Side.of(backward, forward, alike, keep)
        self._level = self._sides[0].sizes[1] - self._sides[1].sizes[1]

    def of(self, source: Ints, target: Ints) -> list[Floats]:
        """The features of each pair."""
        nearby, level = self._nearby, self._level
        found = [shared(rows, source, target).dot() for rows in (self._either, nearby)]
        found.append(at(nearby, source, target) + at(nearby, target, source))
        for side, (one, other) in zip(self._sides, ((source, target), (target, source)), strict=True):
            for size in side.sizes:
                found += [size[one], size[other], size[one] - size[other]]
            found += [at(side.paths, one, other), at(side.paths, other, one), shared(side.unit, one, other).dot()]
            found.append(shared(side.reach, one, other).total() / (lengths(side.reach, other) + 1))
            # Concepts that resemble one end, by their links or in the text, may be linked to the other end.
            for similar in (side.linked_alike, self._alike, nearby):
                found.append(matches(similar, one, side.reverse, other).dot())
        return [*found, level[source], level[target], level[source] - level[target]]
