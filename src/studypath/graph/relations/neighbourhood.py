"""What the links that teachers gave say about a pair that they do not link."""

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.graph.relations.matrices import Matrix, at, counted, flags, matches, product, shared, shares, unit_rows

_KEEP = 64
_LONGEST_PATH = 4


def neighbourhood(edges: Ints, alike: Matrix, source: Ints, target: Ints) -> list[Floats]:
    """Features of each pair, from `edges` (rows of prerequisite and dependant) and from similarity in the text."""
    forward = counted(edges[:, 0], edges[:, 1], 1, alike.shape)
    backward = forward.T.tocsr()
    either = forward + backward
    walk = product(shares(either), shares(either), _KEEP)
    nearby = unit_rows(shares(either) + walk + product(walk, shares(either), _KEEP))
    found = [shared(rows, source, target).dot() for rows in (unit_rows(either), nearby)]
    found.append(at(nearby, source, target) + at(nearby, target, source))
    sizes = []
    for links, one, other in ((forward, source, target), (backward, target, source)):
        paths = links
        for _ in range(_LONGEST_PATH - 1):
            paths = links + 0.3 * product(links, paths, 2 * _KEEP)
        unit, reverse, reach = unit_rows(links), links.T.tocsr(), flags(paths)
        degree = np.diff(links.indptr)
        sizes.append(np.log1p(np.diff(reach.indptr)))
        for size in (degree, sizes[-1], alike @ np.log1p(degree)):
            found += [size[one], size[other], size[one] - size[other]]
        found += [at(paths, one, other), at(paths, other, one), shared(unit, one, other).dot()]
        found.append(shared(reach, one, other).total() / (np.diff(reach.indptr)[other] + 1))
        # Concepts that resemble one end, by their links or in the text, may be linked to the other end.
        for similar in (product(unit, unit.T, _KEEP), alike, nearby):
            found.append(matches(similar, one, reverse, other).dot())
    level = sizes[0] - sizes[1]
    return [*found, level[source], level[target], level[source] - level[target]]
