"""Quick look-ups in the graph, prepared once for each curriculum or catalogue."""

import weakref
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum

_COMMON_SHARE, _NEVER_COMMON = 1 / 3, 2
"""What more than this share of the resources have, and more than this many, tells nothing about any of them."""

_Owner = TypeVar("_Owner")
_Made = TypeVar("_Made")


def _once_for_each(make: Callable[[_Owner], _Made]) -> Callable[[_Owner], _Made]:
    """Caches by identity for as long as the argument lives, so the result must not refer to it."""
    made: dict[int, _Made] = {}

    def cached(owner: _Owner) -> _Made:
        if id(owner) not in made:
            made[id(owner)] = make(owner)
            weakref.finalize(owner, made.pop, id(owner), None)
        return made[id(owner)]

    return cached


def _too_common(holders: Ints, resources: int) -> Flags:
    return holders > max(_COMMON_SHARE * resources, _NEVER_COMMON)


class _Ends:
    """The ties at each node, the most confident first. It spares a command the import of SciPy."""

    def __init__(self, nodes: Ints, confidence: np.ndarray, size: int) -> None:
        self._ties = np.lexsort((-confidence, nodes))
        self._starts = np.append(0, np.bincount(nodes, minlength=size).cumsum())

    def __getitem__(self, node: int) -> Ints:
        return self._ties[self._starts[node] : self._starts[node + 1]]


class Lookups:
    def __init__(self, curriculum: Curriculum) -> None:
        teaches, prerequisites = curriculum.teaches, curriculum.prerequisites
        self.teaching = _Ends(teaches.source, teaches.confidence, curriculum.size)
        """From a resource's node to its ties in `teaches`."""
        self.taught_by = _Ends(teaches.target, teaches.confidence, curriculum.size)
        self.needing = _Ends(prerequisites.target, prerequisites.confidence, curriculum.size)
        """From a node to the ties in `prerequisites` that lead to it."""
        self.common = _too_common(np.bincount(teaches.target, minlength=curriculum.size), curriculum.resource_count)


lookups_of = _once_for_each(Lookups)


@_once_for_each
def common_links(catalogue: Catalogue) -> Flags:
    """For the graph's nodes and then the tags, whether too many resources are linked to them."""
    graph, size = catalogue.graph, len(catalogue.graph.nodes)
    is_resource = np.bincount(catalogue.nodes, minlength=size) > 0
    ends = np.concatenate([graph.target[is_resource[graph.source]], graph.source[is_resource[graph.target]]])
    tagged = np.array([len(resources) for resources in catalogue.tagged.values()], int)
    return _too_common(np.append(np.bincount(ends, minlength=size), tagged), len(catalogue))
