"""The short paths that join two concepts, other than an edge between them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

import numpy as np

from studypath.data.arrays import Floats
from studypath.graph.facts import BROADER_THAN, PREREQUISITE_OF, RELATED_TO

RELATIONS = (PREREQUISITE_OF, BROADER_THAN, RELATED_TO)
MOST_PATHS, _MOST_STEPS, _MOST_BRANCHES = 12, 3, 16
PATH_WIDTH = _MOST_STEPS * 2 * len(RELATIONS)

Edge = tuple[int, int, int]
"""The numbers of a source, of one of `RELATIONS` and of a target."""


class Paths:
    def __init__(self, confidences: Mapping[Edge, float], concepts: int) -> None:
        self._steps: list[dict[int, list[float]]] = [{} for _ in range(concepts)]
        for (source, relation, target), confidence in sorted(confidences.items(), key=lambda edge: -edge[1]):
            for backwards, (here, there) in enumerate([(source, target), (target, source)]):
                self._steps[here].setdefault(there, [0.0] * 2 * len(RELATIONS))[2 * relation + backwards] = confidence

    def between(self, pairs: Sequence[tuple[int, int]]) -> Floats:
        """Pairs by paths by features: each step's confidence in each relation and direction. Zeros fill the rest."""
        features = np.zeros((len(pairs), MOST_PATHS, PATH_WIDTH), np.float32)
        for row, pair in zip(features, pairs, strict=True):
            for place, route in enumerate(islice(self._routes(*pair), MOST_PATHS)):
                steps = [value for here, there in pairwise(route) for value in self._steps[here][there]]
                row[place, : len(steps)] = steps
        return features

    def _routes(self, source: int, target: int) -> Iterator[tuple[int, ...]]:
        """Shortest first, and then through the most confident edges."""
        last = self._steps[target]
        yield from ((source, middle, target) for middle in self._steps[source] if middle in last)
        for first in islice(self._steps[source], _MOST_BRANCHES):
            for second in islice(self._steps[first], _MOST_BRANCHES):
                if second in last and first != target and second != source:
                    yield source, first, second, target
