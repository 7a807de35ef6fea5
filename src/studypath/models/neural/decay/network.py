"""The whole network. A layer of triples is one step of walks through the graph, drawn once for each resource."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.models.counts import co_occurrence, liked
from studypath.models.neural.decay import DecaySettings
from studypath.models.neural.decay.layers import Decay, Refinement, TripleAttention, latent_interest
from studypath.models.neural.learning import array, tensor
from studypath.models.neural.triples.embedding import RelationMaps, TransR, rows_of
from studypath.models.neural.triples.graph import Triples, spread
from studypath.models.neural.triples.network import Learners, TripleNetwork, passing

_FACTS_PER_BATCH = 512
_SERVING_OFFSET = 2**-0.5
"""Irrational, so that no draw falls on the border of two equal seeds, where rounding would decide."""


def walks_from(seeds: Sparse, fallback: Ints, count: int, each: int, offsets: Floats) -> Ints:
    """For each row, `count` of its seeds' walks, of which a resource has `each`. An empty row uses its fallback."""
    empty = seeds.lengths == 0
    places = seeds.starts[:-1][empty]
    columns, values = np.insert(seeds.columns, places, fallback[empty]), np.insert(seeds.values, places, 1)
    entry, depth = spread(
        Sparse(seeds.starts + np.append(0, empty.cumsum()), columns, values, seeds.width), count, offsets
    )
    return columns[entry].astype(int) * each + (depth * each).astype(int)


class DecayNetwork(TripleNetwork):
    samples = ("walks", "links", "own_walks")
    settings: DecaySettings
    walks: Tensor
    """The entities along each walk. Those of one resource are in a row."""
    links: Tensor
    """The relations between them."""
    own_walks: Tensor
    """The walks that make each resource's layers."""

    def __init__(self, settings: DecaySettings, entities: int, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().__init__(settings, entities, arrays)
        layers, width = settings.layers, settings.width
        self.transr = TransR(width) if settings.transr else None
        self.attention = TripleAttention(width) if settings.attention else None
        self.decay = Decay(layers) if settings.decay else None
        self.interest = RelationMaps(width) if settings.beta else None
        self.refinement = Refinement(layers, width, settings.refinement)
        self.projection = passing([1, 1, *[0] * (layers - 1)], width)

    @staticmethod
    def sampled(triples: Triples, histories: Histories, settings: Any, random: np.random.Generator) -> tuple[Ints, ...]:
        size, each = histories.resource_count, settings.neighbours
        walks, links = (part.reshape(size * each, -1) for part in triples.walks(size, each, settings.layers, random))
        own = np.arange(size * each).reshape(size, each)
        if settings.resource_seeds == "shared":
            shared = co_occurrence(histories).without_diagonal()
            own = walks_from(shared, np.arange(size), each, each, random.random(size))
        return walks, links, own.astype(np.int32)

    @property
    def pairwise(self) -> bool:
        return self.interest is not None

    def learners(self, seeds: Sparse) -> Learners:
        settings, chosen, size = self.settings, liked(seeds), len(seeds)
        count = settings.triples if self.training else settings.served_triples
        offsets = array(torch.rand(size)) if self.training else np.full(size, _SERVING_OFFSET)
        walks = tensor(walks_from(chosen, np.zeros(size, int), count, settings.neighbours, offsets), self)
        origin = self.pooled(seeds, self.entities.weight, seeds.columns)
        # A history with nothing liked has walked from a stand-in, which must count for nothing.
        present = tensor(chosen.lengths > 0, self)[:, None]

        layers, heads, relations, tails = self._layers(origin, walks)
        layers = [layer * present for layer in layers]
        decayed = self.decay(origin, layers) if self.decay else layers
        details = (self.interest(heads, relations), tails, present, origin, *decayed) if self.interest else ()
        return Learners(self._refined(origin, decayed, tails.mean(1) * present), details)

    def resources(self, numbers: Tensor) -> Tensor:
        own = rows_of(self.entities.weight, numbers)
        layers = self._layers(own, rows_of(self.own_walks, numbers))[0]
        vectors: Tensor = self.projection(torch.cat([own, *layers], 1))
        return vectors

    def matched(self, learners: Learners, candidates: Tensor, vectors: Tensor) -> Tensor:
        if not self.pairwise:
            return (vectors * learners.vectors[:, None]).sum(-1)
        keys, tails, *same_for_all = learners.details
        present, origin, *decayed = (part[:, None] for part in same_for_all)
        return (vectors * self._refined(origin, decayed, latent_interest(vectors, keys, tails) * present)).sum(-1)

    def graph_loss(self, facts: Tensor) -> Tensor | float:
        if not self.transr or not len(facts):
            return 0.0
        drawn = facts[torch.randint(len(facts), (_FACTS_PER_BATCH,), device=facts.device)]
        return self.settings.transr * self.transr.loss(self.entities.weight, drawn)

    def _layers(self, origin: Tensor, walks: Tensor) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
        """Each layer's vector, and the heads, relations and tails of the deepest."""
        stops = [rows_of(self.entities.weight, stop) for stop in rows_of(self.walks, walks).unbind(-1)]
        triples = list(zip(stops, rows_of(self.links, walks).unbind(-1), stops[1:], strict=False))
        layers = [self.attention(origin, *triple) if self.attention else triple[2].mean(1) for triple in triples]
        return layers, *triples[-1]

    def _refined(self, origin: Tensor, decayed: list[Tensor], interest: Tensor) -> Tensor:
        interest = self.settings.beta * interest
        vectors: Tensor = self.refinement([torch.add(interest, layer, alpha=self.settings.alpha) for layer in decayed])
        return vectors + origin if self.settings.shortcut else vectors
