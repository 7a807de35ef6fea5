"""Trains the embeddings with pairwise losses over resources and over concepts. This module imports PyTorch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from studypath.advisor.paper.embeddings import Embeddings
from studypath.advisor.simulation import Uses
from studypath.advisor.traits import Traits
from studypath.data.arrays import Flags, Ints, slices
from studypath.data.histories import RECENT, Histories
from studypath.data.sparse import Sparse
from studypath.models.neural.learning import array, tensor
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, seeded, train

_WIDTH, _BATCH, _MOST_EXAMPLES, _L2 = 64, 512, 60_000, 1e-3
_RATE, _EPOCHS, _FEWEST_STEPS = 0.02, 12, 100
_OPENING_SHARE = 0.8


def factorised(histories: Histories, uses: Uses, traits: Traits, progress: Progress) -> Embeddings:
    """`uses` are the positive examples. Some must be of a resource that teaches a concept."""
    random = np.random.default_rng(0)
    pairs = _Pairs(uses, traits, random)
    examples = random.permutation(np.flatnonzero(traits.taught.lengths[uses.resource]))[:_MOST_EXAMPLES]
    with seeded(0):
        model = _Factors(*traits.taught.scipy().shape)

    def loss(batch: Ints) -> Tensor:
        chosen = examples[batch]
        learner = model.learners(histories.prefixes(uses.history[chosen], uses.step[chosen]).weights(RECENT))
        return pairs.loss(model, learner, uses.history[chosen], uses.resource[chosen])

    schedule = Schedule(epochs=max(_EPOCHS, _FEWEST_STEPS // len(slices(len(examples), _BATCH))), rate=_RATE)
    train(model, lambda random: shuffled(len(examples), _BATCH, random), loss, None, schedule, progress)
    return Embeddings(*map(array, (model.newcomer, model.tastes.weight, model.resources.weight, model.concepts.weight)))


class _Factors(nn.Module):
    def __init__(self, resources: int, concepts: int) -> None:
        super().__init__()
        self.newcomer = nn.Parameter(torch.zeros(_WIDTH))
        self.tastes = nn.Embedding(resources, _WIDTH, sparse=True)
        self.resources = nn.Embedding(resources, _WIDTH, sparse=True)
        self.concepts = nn.Embedding(concepts, _WIDTH, sparse=True)
        for table in (self.tastes, self.resources, self.concepts):
            nn.init.normal_(table.weight, std=0.02)

    def learners(self, weights: Sparse) -> Tensor:
        parts = self.tastes(tensor(weights.columns, self)) * tensor(weights.values, self)[:, None]
        return self.newcomer.repeat(len(weights), 1).index_add(0, tensor(weights.rows, self), parts)


class _Pairs:
    """Draws the accepted concepts and the negatives. A draw that breaks its condition is left out of the loss."""

    def __init__(self, uses: Uses, traits: Traits, random: np.random.Generator) -> None:
        self._taught, self._teachers, self._random = traits.taught, traits.teachers, random
        self._resources, self._concepts = np.flatnonzero(self._taught.lengths), np.flatnonzero(traits.breadth)
        self._commonest = np.zeros(len(self._taught), int)
        by_breadth = np.argsort(traits.breadth[self._taught.columns], kind="stable")
        self._commonest[self._taught.rows[by_breadth]] = self._taught.columns[by_breadth]
        self._used = np.sort(_keys(uses.history, uses.resource))
        self._teaches = np.sort(_keys(self._taught.rows, self._taught.columns))

    def loss(self, model: _Factors, learner: Tensor, history: Ints, resource: Ints) -> Tensor:
        random, count = self._random, len(resource)
        first, second, inside = (self._drawn(self._taught, resource) for _ in range(3))
        # Conversations open with the commonest concept. Drawn evenly, it would count against large courses.
        first = np.where(random.random(count) < _OPENING_SHARE, self._commonest[resource], first)
        both = (random.random(count) < 0.5) & (first != second)
        anything, alike = random.choice(self._resources, count), self._drawn(self._teachers, first)
        outside = random.choice(self._concepts, count)
        valid = (
            ~_among(self._used, history, anything),
            ~_among(self._used, history, alike) & (~both | _among(self._teaches, alike, second)),
            ~_among(self._teaches, resource, outside),
        )
        resources = model.resources(tensor([resource, anything, alike], model))
        concepts = model.concepts(tensor([first, second, inside, outside], model))
        # Both f(v) and g(p) are products with the learner's vector plus the accepted concepts.
        context = learner + concepts[0] + concepts[1] * tensor(both, model)[:, None]
        gaps = torch.stack([resources[0] - resources[1], resources[0] - resources[2], concepts[2] - concepts[3]])
        ranking = (softplus(-(gaps * context).sum(-1)) * tensor(valid, model)).sum()
        return (ranking + _L2 * sum(part.square().sum() for part in (learner, resources, concepts))) / count

    def _drawn(self, matrix: Sparse, rows: Ints) -> Ints:
        return matrix.columns[self._random.integers(matrix.starts[rows], matrix.starts[rows + 1])]


def _keys(rows: Ints, columns: Ints) -> Ints:
    return (rows.astype(np.int64) << 32) + columns


def _among(keys: Ints, rows: Ints, columns: Ints) -> Flags:
    wanted = _keys(rows, columns)
    return keys.take(keys.searchsorted(wanted), mode="clip") == wanted
