"""What evidence about one node says of others: a lesson covers its concepts, and a course its lessons."""

from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.catalogue import Catalogue
from studypath.data.sparse import Sparse

DIRECT, THROUGH_PARTS = 2, 1


class Coverage(NamedTuple):
    """Over any numbering of concepts and resources as nodes: a curriculum's, or that of a catalogue's graph."""

    nodes: Ints
    """Each resource's node."""
    resources: Ints
    """Each node's resource, or -1."""
    covers: Sparse
    """Nodes by nodes. `THROUGH_PARTS` for a node's parts and their concepts; `DIRECT` for itself and its others."""
    wholes: Sparse
    """Nodes by nodes: all that a resource is part of, and its share of their study time."""

    @staticmethod
    def of(catalogue: Catalogue, nodes: Ints, size: int, teacher: Ints, taught: Ints) -> "Coverage":
        """Of `size` nodes, where each `teacher` teaches the same place of `taught`."""
        teaches, wholes = Sparse.from_entries(teacher, taught, 1, (size, size)), catalogue.wholes
        resources = np.full(size, -1, np.int32)
        resources[nodes] = np.arange(len(nodes))
        shares = Sparse.from_entries(nodes[wholes.rows], nodes[wholes.columns], wholes.values, (size, size))
        teaches = teaches.where(resources[teaches.rows] >= 0)
        direct = (Sparse.one_per_row(np.arange(size), 1, size) + teaches).with_values(1)
        # A part that takes no time and has no parts is hidden, so nobody has learned from it.
        parts = shares.where((shares.values > 0) | (catalogue.parts.lengths[resources[shares.rows]] > 0))
        inside = parts.with_values(1).transposed().times(direct).with_values(2)
        both = direct + inside
        covers = both.with_values(np.where(both.values == 1, DIRECT, THROUGH_PARTS))
        return Coverage(nodes.astype(np.int32), resources, covers, shares)

    def resized(self, nodes: Ints, size: int) -> "Coverage":
        """With more resources and nodes, which cover only themselves."""
        resources, known = np.full(size, -1, np.int32), len(self.covers)
        resources[nodes] = np.arange(len(nodes))
        covers = Sparse.stack([self.covers, Sparse.one_per_row(np.arange(known, size), DIRECT, size)])
        return Coverage(nodes.astype(np.int32), resources, covers, self.wholes.resized(size, size))

    def direct(self) -> Sparse:
        """Nodes by nodes: each node itself, and the concepts that it teaches and no part of it does."""
        return self.covers.where(self.covers.values == DIRECT)

    @staticmethod
    def of_catalogue(catalogue: Catalogue) -> "Coverage":
        graph = catalogue.graph
        chosen = graph.has("teaches") & (graph.weight > 0)
        ends = np.hstack([[graph.source[chosen], graph.target[chosen]], graph.spare])
        return Coverage.of(catalogue, catalogue.nodes, len(graph.nodes), *ends)
