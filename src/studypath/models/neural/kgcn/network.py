"""KGCN's convolution: each entity takes in its neighbours, weighted by the learner's liking for their relations."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from studypath.data.arrays import Ints
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.models.neural.kgcn import KgcnSettings
from studypath.models.neural.learning import tensor
from studypath.models.neural.triples.embedding import Rescal, rows_of
from studypath.models.neural.triples.graph import RELATIONS, Triples
from studypath.models.neural.triples.network import Learners, TripleNetwork, embedding, passing
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, train

_FACTS_PER_BATCH = 2048


class Aggregator(nn.Module):
    """Joins an entity's vector with that of its neighbourhood."""

    def __init__(self, kind: str, width: int, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.kind, self.activation = kind, activation
        self.first = passing([1, 1] if kind == "concat" else [1], width)
        self.second = passing([1], width) if kind == "bi-interaction" else None

    def forward(self, own: Tensor, around: Tensor) -> Tensor:
        if self.second:
            return functional.leaky_relu(self.first(own + around), 0.2) + functional.leaky_relu(
                self.second(own * around), 0.2
            )
        return self.activation(self.first(torch.cat([own, around], -1) if self.kind == "concat" else own + around))


class Kgcn(TripleNetwork):
    samples = ("neighbours", "links")
    settings: KgcnSettings
    neighbours: Tensor
    links: Tensor
    """The relation to each of the neighbours."""

    def __init__(self, settings: KgcnSettings, entities: int, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().__init__(settings, entities, arrays)
        self.relations = embedding(RELATIONS, settings.width)
        activations = [*[torch.relu] * (settings.hops - 1), torch.tanh]
        self.aggregators = nn.ModuleList(Aggregator(settings.aggregator, settings.width, one) for one in activations)

    @staticmethod
    def sampled(triples: Triples, histories: Histories, settings: Any, random: np.random.Generator) -> tuple[Ints, ...]:
        return triples.neighbours(settings.neighbours, random)

    @property
    def pairwise(self) -> bool:
        return self.settings.attention

    def learners(self, seeds: Sparse) -> Learners:
        distinct, numbers = np.unique(seeds.columns, return_inverse=True)
        entities = tensor(distinct, self)
        vectors = rows_of(self.entities.weight, entities) + self._around(entities, 0, None)
        return Learners(self.pooled(seeds, vectors, numbers))

    def resources(self, numbers: Tensor) -> Tensor:
        return self.convolved(numbers, self.settings.hops, None)

    def matched(self, learners: Learners, candidates: Tensor, vectors: Tensor) -> Tensor:
        if self.pairwise:
            vectors = self.convolved(candidates, self.settings.hops, learners.vectors @ self.relations.weight.T)
        return (vectors * learners.vectors[:, None]).sum(-1)

    def convolved(self, entities: Tensor, hops: int, liking: Tensor | None) -> Tensor:
        """Their vectors after so many hops. `liking` is learners by relations, and `entities` has a row for each."""
        if not hops:
            return rows_of(self.entities.weight, entities)
        own, around = self.convolved(entities, hops - 1, liking), self._around(entities, hops - 1, liking)
        joined: Tensor = self.aggregators[hops - 1](own, around)
        return joined

    def _around(self, entities: Tensor, hops: int, liking: Tensor | None) -> Tensor:
        """The weighted mean of each entity's neighbours, as they are after so many hops."""
        neighbours = rows_of(self.neighbours, entities)
        vectors = self.convolved(neighbours, hops, liking)
        if liking is None:
            return vectors.mean(-2)
        links = rows_of(self.links, entities).long()
        shares = liking.gather(1, links.flatten(1)).view_as(links).softmax(-1)
        return (shares[..., None] * vectors).sum(-2)

    def pretrain(self, facts: Tensor, progress: Progress) -> None:
        settings = self.settings
        if not settings.rescal or not len(facts):
            return
        rescal = Rescal(settings.width)
        train(
            nn.ModuleList([self.entities, rescal]),
            lambda random: shuffled(len(facts), _FACTS_PER_BATCH, random),
            lambda rows: rescal.loss(self.entities.weight, facts[tensor(rows, self)]),
            None,
            Schedule(settings.rescal, rate=settings.layer_rate, seed=settings.seed),
            lambda *_: progress("Embedding the graph", 0),
            {self.entities: settings.rate},
        )
