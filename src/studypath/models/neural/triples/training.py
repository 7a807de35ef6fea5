"""Training on next steps or on clicks, against resources that are drawn afresh for each batch.

This module imports PyTorch.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor, nn
from torch.nn import functional

from studypath.data.arrays import Flags, Floats, Ints, slices
from studypath.data.clicks import Clicks, Pairs
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.measure.clicks import auc
from studypath.models.counts import NextSteps
from studypath.models.neural.learning import array, tensor
from studypath.models.neural.steps import Validation
from studypath.models.neural.triples.graph import Triples
from studypath.models.neural.triples.network import TripleNetwork
from studypath.models.neural.triples.settings import TripleSettings
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, best_device, seeded, train

_Network = TypeVar("_Network", bound=TripleNetwork)
_PAIRS_PER_BATCH = 512


class Examples(NamedTuple):
    histories: Histories
    answer: Ints
    weight: Floats

    def take(self, rows: Ints) -> "Examples":
        return Examples(self.histories.take(rows), self.answer[rows], self.weight[rows])


def fitted(
    kind: type[_Network], dataset: Dataset, settings: TripleSettings, progress: Progress, clicks: Clicks | None
) -> _Network:
    histories = dataset.histories
    if clicks:
        # The training non-clicks are never read: how many a learner has gives away their held-out labels.
        row, answer = (column[clicks.training.clicked] for column in clicks.training[:2])
        examples = Examples(histories.take(row), answer, np.ones(len(answer), np.float32))
    else:
        validation = Validation.of(histories, settings.seed)
        steps = NextSteps.of(histories := validation.training)
        examples = Examples(steps.before, steps.resource, steps.weight * len(steps.weight) / (steps.weight.sum() or 1))

    random = np.random.default_rng(settings.seed)
    triples = Triples.of(dataset.catalogue, random, settings.graph, settings.prune)
    arrays = dict(zip(kind.samples, kind.sampled(triples, histories, settings, random), strict=True))
    users = 1 + settings.popularity * np.bincount(examples.answer, minlength=len(dataset.catalogue))
    with seeded(settings.seed):
        network = kind(settings, triples.entity_count, arrays | {"prior": np.log(users / users.mean(), dtype="f")})
    facts = tensor(triples.facts(), network.to(best_device()))
    network.pretrain(facts, progress)

    if not clicks:
        check = (lambda: _ndcg(network, validation)) if len(validation.answer) else None
        _learn(network, examples, facts, next_step_loss, check, progress)
    elif 0 < (pairs := clicks.validation).clicked.sum() < len(pairs.clicked):
        _learn(network, examples, facts, click_loss, lambda: _auc(network, histories, pairs), progress)
        network.calibration.copy_(tensor(calibration(_pair_logits(network, histories, pairs), pairs.clicked), network))
    else:
        _learn(network, examples, facts, click_loss, None, progress)
    return network


def _learn(
    network: TripleNetwork, examples: Examples, facts: Tensor, loss: Callable[[TripleNetwork, Examples, Ints], Tensor],
    validate: Callable[[], float] | None, progress: Progress,
) -> None:  # fmt: skip
    settings, count, resources = network.settings, len(examples.answer), len(network.prior)
    tables = [part for part in network.modules() if isinstance(part, nn.Embedding)]

    def batches(random: np.random.Generator) -> list[tuple[Ints, Ints]]:
        chosen = shuffled(count, settings.batch, random)[: -(-settings.examples // settings.batch)]
        return [(rows, random.choice(resources, min(settings.negatives, resources), replace=False)) for rows in chosen]

    def total(batch: tuple[Ints, Ints]) -> Tensor:
        squares = sum(torch.dot(flat := table.weight.flatten(), flat) for table in tables)
        own = loss(network, examples.take(batch[0]), batch[1])
        return own + network.graph_loss(facts) + squares * (settings.l2 / count)

    schedule = Schedule(settings.epochs, settings.patience, settings.layer_rate, weight_decay=0, seed=settings.seed)
    train(network, batches, total, validate, schedule, progress, dict.fromkeys(tables, settings.rate))


def next_step_loss(network: TripleNetwork, batch: Examples, negatives: Ints) -> Tensor:
    """A softmax over the answer and the negatives, ranked just as a list is."""
    numbers, barred = np.union1d(negatives, batch.answer), None
    place = numbers.searchsorted(batch.answer)
    if len(numbers) > len(negatives):
        # As negatives, the other rows' answers would count against whatever is popular.
        barred = tensor(~np.isin(numbers, negatives) & (np.arange(len(numbers)) != place[:, None]), network)
    logits = network.ranked(batch.histories, numbers, network.resources(tensor(numbers, network)), barred)
    losses = functional.cross_entropy(logits, tensor(place, network), reduction="none")
    return (losses * tensor(batch.weight, network)).mean()


def click_loss(network: TripleNetwork, batch: Examples, negatives: Ints) -> Tensor:
    """Cross-entropy in which a click weighs as much as all its negatives. It is not among its own seeds.

    The rough logits meet every negative, and the exact ones a few of them.
    """
    count, size = len(batch.answer), len(negatives)
    learners = network.learners(network.seeds(batch.histories, without=batch.answer))
    numbers = tensor(np.append(negatives, batch.answer), network)
    vectors = network.resources(numbers)
    unobserved = vectors.new_ones(count, size).index_put_(
        network.taken(batch.histories, negatives), vectors.new_zeros(())
    )

    def cross_entropy(clicked: Tensor, others: Tensor, counted: Tensor) -> Tensor:
        return functional.softplus(-clicked).mean() + (functional.softplus(others) * counted).mean()

    clicked = (learners.vectors * vectors[size:]).sum(1) + network.prior[numbers[size:]]
    rough = cross_entropy(clicked, network.rough(learners, numbers[:size], vectors[:size]), unobserved)
    if not network.pairwise:
        return rough
    rivals = torch.randint(size, (count, network.settings.rivals), device=vectors.device)
    own = torch.arange(size, size + count, device=vectors.device)
    exact = network.exact(learners, numbers, vectors, torch.column_stack([own, rivals]))
    return (rough + cross_entropy(exact[:, 0], exact[:, 1:], unobserved.gather(1, rivals))) / 2


def calibration(logits: Floats, clicked: Flags) -> Floats:
    """The positive scale and the shift that turn logits into the log-odds of these pairs."""
    sign = np.where(clicked, -1.0, 1.0)

    def loss(line: Floats) -> float:
        # The pull towards no change keeps a handful of separable pairs from giving an endless scale.
        return float(np.logaddexp(0, sign * (line[0] * logits + line[1])).sum() + ((line - [1, 0]) ** 2).sum())

    return np.asarray(minimize(loss, [1.0, 0.0], bounds=[(1e-3, None), (None, None)]).x)


def _ndcg(network: TripleNetwork, validation: Validation) -> float:
    numbers, catalogue = np.arange(len(network.prior)), network.catalogue()
    return validation.ndcg(lambda histories: array(network.ranked(histories, numbers, catalogue)))


def _auc(network: TripleNetwork, histories: Histories, pairs: Pairs) -> float:
    logits = _pair_logits(network, histories, pairs)
    return np.nan if np.isnan(logits).any() else auc(logits, pairs.clicked)


@torch.no_grad()
def _pair_logits(network: TripleNetwork, histories: Histories, pairs: Pairs) -> Floats:
    catalogue = network.catalogue()
    parts = (
        network.click_logits(histories.take(pairs.history[rows]), pairs.resource[rows, None], catalogue)[:, 0]
        for rows in slices(len(pairs.clicked), _PAIRS_PER_BATCH)
    )
    return array(torch.cat(list(parts)))
