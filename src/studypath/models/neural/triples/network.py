"""A network whose score of a pair is too costly for the whole catalogue, and has a dot product that comes close.

This module imports PyTorch.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from studypath.data.arrays import Ints, slices
from studypath.data.histories import WHOLE, Histories, Recency
from studypath.data.sparse import Sparse
from studypath.models.neural.learning import tensor
from studypath.models.neural.triples.embedding import rows_of
from studypath.models.neural.triples.graph import Triples
from studypath.models.neural.triples.settings import TripleSettings
from studypath.progress import Progress

RULED_OUT = -1e4
_FIRST_SPREAD = 0.1
_PATIENCE = 0.1
_RESOURCES_PER_BATCH = 4096


class Learners(NamedTuple):
    vectors: Tensor
    """Learners by width. Their products with the resources' vectors are the rough logits."""
    details: tuple[Tensor, ...] = ()
    """Whatever else the whole method needs of them."""


def embedding(count: int, width: int, spread: float = _FIRST_SPREAD) -> nn.Embedding:
    return nn.Embedding(count, width, _weight=torch.randn(count, width) * spread)


def passing(inputs: list[float], width: int) -> nn.Linear:
    """A layer over vectors laid end to end, which starts as their sum with these weights."""
    layer = nn.Linear(len(inputs) * width, width)
    layer.weight.data = torch.cat([torch.eye(width) * weight for weight in inputs], 1)
    nn.init.zeros_(layer.bias)
    return layer


class TripleNetwork(nn.Module):
    samples: ClassVar[tuple[str, ...]]
    """The names of the arrays that `sampled` gives."""
    prior: Tensor
    calibration: Tensor

    def __init__(self, settings: TripleSettings, entities: int, arrays: Mapping[str, NDArray[Any]]) -> None:
        """`arrays` holds the samples, and each resource's logit for an empty history as `prior`."""
        super().__init__()
        for name in ("prior", *self.samples):
            self.register_buffer(name, torch.tensor(arrays[name]))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        self.settings = settings
        self.entities = embedding(entities, settings.width)
        self.leads = embedding(len(self.prior), settings.width, 0) if settings.directed else None
        lags = np.arange(1.0, settings.history + 1) ** -settings.recency
        self._recency = Recency(lags, patience=_PATIENCE if settings.recency else 0)

    @staticmethod
    def sampled(triples: Triples, histories: Histories, settings: Any, random: np.random.Generator) -> tuple[Ints, ...]:
        """What it needs of the graph, drawn once."""
        raise NotImplementedError

    @property
    def pairwise(self) -> bool:
        """False where the parts that look at both sides are off, so that the rough logits are exact."""
        raise NotImplementedError

    def learners(self, seeds: Sparse) -> Learners:
        raise NotImplementedError

    def resources(self, numbers: Tensor) -> Tensor:
        """Vectors that are the same for every learner."""
        raise NotImplementedError

    def matched(self, learners: Learners, candidates: Tensor, vectors: Tensor) -> Tensor:
        """The paper's logits for learners by candidates, whose `resources` are `vectors`."""
        raise NotImplementedError

    def pretrain(self, facts: Tensor, progress: Progress) -> None:
        """Whatever it learns from the graph alone beforehand."""

    def graph_loss(self, facts: Tensor) -> Tensor | float:
        """What the graph adds to each batch's loss."""
        return 0.0

    def seeds(self, histories: Histories, without: Ints | None = None) -> Sparse:
        """Each history's latest resources, with weights whose sizes sum to one. A dislike is negative."""
        seeds = histories.weights(self._recency)
        if without is None:
            return seeds
        seeds = seeds.where(seeds.columns != without[seeds.rows])
        return seeds.scaled(1 / np.maximum(seeds.with_values(abs(seeds.values)).row_sums(), 1e-12))

    def pooled(self, seeds: Sparse, vectors: Tensor, numbers: Ints) -> Tensor:
        """The weighted sum of each history's seeds, where entry i is `vectors[numbers[i]]`."""
        starts, weights = tensor(seeds.starts[:-1], self), tensor(seeds.values, self)
        tables = [(numbers, vectors), *([(seeds.columns, self.leads.weight)] if self.leads else [])]
        bags = (
            functional.embedding_bag(tensor(rows, self), table, starts, mode="sum", per_sample_weights=weights)
            for rows, table in tables
        )
        return sum(bags, torch.zeros((), device=vectors.device))

    def catalogue(self) -> Tensor:
        numbers = torch.arange(len(self.prior), device=self.prior.device)
        return torch.cat([self.resources(numbers[part]) for part in slices(len(numbers), _RESOURCES_PER_BATCH)])

    def rough(self, learners: Learners, numbers: Tensor, vectors: Tensor) -> Tensor:
        return torch.addmm(self.prior[numbers], learners.vectors, vectors.T)

    def exact(self, learners: Learners, numbers: Tensor, vectors: Tensor, places: Tensor) -> Tensor:
        """Each learner's logits for their own row of `places` in `numbers`, whose `resources` are `vectors`."""
        candidates = numbers[places]
        return self.matched(learners, candidates, rows_of(vectors, places)) + self.prior[candidates]

    def ranked(self, histories: Histories, numbers: Ints, vectors: Tensor, barred: Tensor | None = None) -> Tensor:
        """Histories by these resources: exact logits for each one's shortlist, and rough ones for the rest."""
        learners, resources = self.learners(self.seeds(histories)), tensor(numbers, self)
        logits = self.rough(learners, resources, vectors)
        if barred is not None:
            logits = logits + barred * RULED_OUT
        row, place = self.taken(histories, numbers)
        logits = logits.index_put_((row, place), logits.new_tensor(RULED_OUT))
        if not self.pairwise:
            return logits
        rough, best = logits.detach().topk(min(self.settings.shortlist, len(numbers)), sorted=False)
        exact = self.exact(learners, resources, vectors, best)
        return logits.scatter_(1, best, torch.where(rough > RULED_OUT / 2, exact, rough))

    def taken(self, histories: Histories, numbers: Ints) -> tuple[Tensor, Tensor]:
        """Where the histories' latest resources are among these distinct ones, as (history, place)."""
        used, places = histories.weights(WHOLE), np.full(len(self.prior), -1)
        places[numbers] = np.arange(len(numbers))
        place = places[used.columns]
        return tensor(used.rows[place >= 0], self), tensor(place[place >= 0], self)

    def click_logits(self, histories: Histories, candidates: Ints, catalogue: Tensor) -> Tensor:
        numbers = torch.arange(len(catalogue), device=catalogue.device)
        logits = self.exact(self.learners(self.seeds(histories)), numbers, catalogue, tensor(candidates, self))
        return logits * self.calibration[0] + self.calibration[1]
