"""The network that estimates an edit distance and proposes which node becomes which."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from studypath.data.arrays import Floats, Ints, slices
from studypath.learner.matching.encoder import Encoded, GraphEncoder
from studypath.learner.matching.graphs import Graphs
from studypath.learner.matching.search import SWAPS_PER_NODE, cheapest_partners, refined
from studypath.training.trainer import device_of

_WIDTH, _NODE_WIDTH = 64, 32
_CELLS_PER_BATCH = 200_000


class Guess(NamedTuple):
    distances: Tensor
    partners: Ints
    costs: Tensor
    """Pairs by left nodes by right nodes: how unlike the network finds them."""


class Comparison(NamedTuple):
    estimates: Floats
    """The network's own figure for each pair."""
    partners: Ints
    """For each node on the left, its node on the right. One that is past the graph's size stands for none."""
    distances: Floats
    """The cost of those edits: the edit distance, or more."""


class Matcher(nn.Module):
    """The estimate is the distance between two graphs' vectors plus that between their nodes', paired at least cost."""

    def __init__(self, graphs: Graphs) -> None:
        super().__init__()
        _, size, label_width = graphs.labels.shape
        self.labels = nn.Linear(label_width, _WIDTH, bias=False)
        nn.init.normal_(self.labels.weight, std=0.5)
        self.encoder = GraphEncoder(_WIDTH, size)
        self.nodes, self.graphs = nn.Linear(_WIDTH, _NODE_WIDTH, bias=False), nn.Linear(_WIDTH, _WIDTH, bias=False)
        nn.init.normal_(self.nodes.weight, std=0.01)
        self.context = nn.Linear(_WIDTH, 2 * _WIDTH)
        self.difference = nn.Linear(_WIDTH, 2 * _WIDTH, bias=False)
        self.correction = nn.Linear(2 * _WIDTH, 1, bias=False)
        self.label_share = nn.Parameter(torch.tensor(0.0))

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=device_of(self))

    def encode(self, graphs: Graphs) -> Encoded:
        present = graphs.present
        features = self.labels(self.tensor(graphs.labels[present]))
        nodes, vectors = self.encoder(features, self.tensor(graphs.links), self.tensor(present))
        return Encoded(self.nodes(nodes), self.graphs(vectors))

    def guess(self, graphs: Graphs, encoded: Encoded, left: Ints, right: Ints) -> Guess:
        ours, theirs = (
            Encoded(*(part.index_select(0, self.tensor(side)) for part in encoded)) for side in (left, right)
        )
        costs = distances_between(ours.nodes, theirs.nodes)
        costs = costs + self.label_share.sigmoid() * self.tensor(graphs.node_costs(left, right))
        partners = cheapest_partners(costs.numpy(force=True))
        paired = costs.gather(2, self.tensor(partners)[..., None]).sum((1, 2))
        apart = ours.graphs - theirs.graphs
        # A norm is too rigid to fit edit distances. Like one, this is symmetric and zero between equal graphs.
        bent = self.difference(apart).abs() * self.context(ours.graphs + theirs.graphs).sigmoid()
        return Guess(paired + apart.norm(dim=1) + self.correction(bent)[:, 0], partners, costs)

    @torch.no_grad()
    def compare(self, graphs: Graphs, left: Ints, right: Ints, swaps_per_node: int = SWAPS_PER_NODE) -> Comparison:
        """Compares graph `left[i]` with `right[i]`. Each graph is encoded once, however many pairs it is in."""
        encoded, parts = self.encode(graphs), []
        for part in slices(len(left), _CELLS_PER_BATCH // graphs.links[0].size + 1):
            pairs = left[part], right[part]
            estimates, partners, _ = self.guess(graphs, encoded, *pairs)
            if swaps_per_node:
                partners = refined(graphs, *pairs, partners, swaps_per_node)
            parts.append((estimates.numpy(force=True), partners, graphs.edit_costs(*pairs, partners)))
        return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def distances_between(ours: Tensor, theirs: Tensor) -> Tensor:
    """From each row of one to each of the other. Unlike `torch.cdist`, it has a cheap gradient, finite at zero."""
    squares = ours.square().sum(-1)[..., None] + theirs.square().sum(-1)[..., None, :] - 2 * ours @ theirs.mT
    return (squares.clamp(min=0) + 1e-4).sqrt() - 1e-2
