"""Small undirected graphs as padded arrays, and what it costs to edit one into another.

Inserting or deleting a node costs 1, and a link its weight. Relabelling a node costs 1 less the likeness of the two
labels. With one-hot labels and weights of 1, that is the usual edit distance with unit costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints


class Graph(NamedTuple):
    labels: Floats
    """A vector of length one for each node."""
    links: Floats
    """Symmetric weights, with zeros on the diagonal."""

    @property
    def bulk(self) -> float:
        """What it costs to delete all of it."""
        return len(self.labels) + float(self.links.sum()) / 2

    def part(self, nodes: Ints) -> "Graph":
        return Graph(self.labels[nodes], self.links[np.ix_(nodes, nodes)])


@dataclass(frozen=True)
class Graphs:
    """Padded with empty nodes to one size. To pair a node with an empty one is to delete it."""

    labels: Floats
    links: Floats
    sizes: Ints

    @staticmethod
    def of(graphs: Sequence[Graph]) -> "Graphs":
        sizes = np.array([len(graph.labels) for graph in graphs])
        most = max(sizes.max(), 1)
        labels = np.zeros((len(graphs), most, graphs[0].labels.shape[1]), np.float32)
        links = np.zeros((len(graphs), most, most), np.float32)
        for number, (graph, size) in enumerate(zip(graphs, sizes, strict=True)):
            labels[number, :size], links[number, :size, :size] = graph
        return Graphs(labels, links, sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def present(self) -> Flags:
        return np.arange(self.links.shape[1]) < self.sizes[:, None]

    def take(self, numbers: Ints) -> "Graphs":
        return Graphs(self.labels[numbers], self.links[numbers], self.sizes[numbers])

    def node_costs(self, left: Ints, right: Ints) -> Floats:
        """Pairs by left nodes by right nodes: the cost of putting one node in the other's place."""
        likeness = (self.labels[left] @ self.labels[right].transpose(0, 2, 1)).clip(0, 1)
        present = self.present
        return (present[left, :, None] | present[right, None, :]) - likeness

    def edit_costs(self, left: Ints, right: Ints, partners: Ints) -> Floats:
        """The cost of the edits that turn each left node into its partner. No edit distance is greater."""
        nodes = np.take_along_axis(self.node_costs(left, right), partners[..., None], 2).sum((1, 2))
        moved = self.links[right[:, None, None], partners[:, :, None], partners[:, None, :]]
        return nodes + np.abs(self.links[left] - moved).sum((1, 2)) / 2

    def mean_sizes(self, left: Ints, right: Ints) -> Floats:
        """The usual similarity of two graphs is exp(-distance / mean size)."""
        return np.maximum((self.sizes[left] + self.sizes[right]) / 2, 1).astype(np.float32)


class Examples(NamedTuple):
    """Pairs of graphs to learn from."""

    graphs: Graphs
    left: Ints
    right: Ints
    distances: Floats
    partners: Ints | None = None
    """For each node on the left, the node on the right that it became, or -1."""
