"""The facts at one node of a curriculum, found with no pass over the others."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from studypath.data.arrays import Floats, Ints, expand, kernel
from studypath.data.curriculum import Curriculum, Ties


def top(scores: Floats, count: int) -> list[int]:
    """The places of the highest scores above zero, the earlier first among equals."""
    found = np.flatnonzero(scores > 0)
    if len(found) > count:
        found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
    return found[np.argsort(-scores[found], kind="stable")[:count]].tolist()


def grouped(owners: Ints, count: int) -> tuple[Ints, Ints]:
    """Where each owner's places start, and those places in order: a counting sort."""
    starts, places = np.zeros(count + 2, np.int32), np.empty(len(owners), np.int32)
    _sort(np.ascontiguousarray(owners, np.int32), starts, places)
    return starts[:-1], places


@kernel
def _sort(owners: Ints, starts: Ints, places: Ints) -> None:
    for place in range(len(owners)):
        starts[owners[place] + 2] += 1
    for owner in range(2, len(starts)):
        starts[owner] += starts[owner - 1]
    for place in range(len(owners)):
        places[starts[owners[place] + 1]] = place
        starts[owners[place] + 1] += 1


class Ends:
    """The rows of the ties that have each node at one end."""

    def __init__(self, nodes: Ints, ties: Ties, size: int) -> None:
        self._starts, self._rows = grouped(nodes, size)
        self._confidence = ties.confidence

    def __getitem__(self, node: int) -> Ints:
        """The most confident first."""
        rows = self.unsorted(node)
        return rows[(-self._confidence[rows]).argsort(kind="stable")] if len(rows) > 1 else rows

    def unsorted(self, node: int) -> Ints:
        return self._rows[self._starts[node] : self._starts[node + 1]]

    def of_all(self, nodes: Ints) -> Ints:
        """In the order of the ties."""
        return np.sort(self._rows[expand(self._starts[nodes], self._starts[nodes + 1])[1]])


class Lookups:
    def __init__(self, curriculum: Curriculum) -> None:
        self._teaches, self._prerequisites, self._size = curriculum.teaches, curriculum.prerequisites, curriculum.size

    @cached_property
    def teaching(self) -> Ends:
        """From a resource's node to its ties in `teaches`."""
        return Ends(self._teaches.source, self._teaches, self._size)

    @cached_property
    def taught_by(self) -> Ends:
        return Ends(self._teaches.target, self._teaches, self._size)

    @cached_property
    def needing(self) -> Ends:
        """From a node to the ties in `prerequisites` that lead to it."""
        return Ends(self._prerequisites.target, self._prerequisites, self._size)

    @cached_property
    def needed_by(self) -> Ends:
        return Ends(self._prerequisites.source, self._prerequisites, self._size)


_CACHE: WeakKeyDictionary[Curriculum, Lookups] = WeakKeyDictionary()


def lookups_of(curriculum: Curriculum) -> Lookups:
    return _CACHE.get(curriculum) or _CACHE.setdefault(curriculum, Lookups(curriculum))
