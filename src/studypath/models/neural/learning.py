"""The two things that a network can learn with the trainer: next steps, and clicks. This module imports PyTorch."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.clicks import Clicks
from studypath.data.histories import Histories
from studypath.measure.clicks import auc
from studypath.models.counts import NextSteps
from studypath.models.neural.steps import Validation
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, device_of, train

Penalty = Callable[[], Tensor | float]
"""A further loss for each batch, such as that of the graph. It is called after the batch's logits."""


def tensor(values: ArrayLike, network: nn.Module) -> Tensor:
    """An array on the network's device, with whole numbers as indexes and all others in single precision."""
    array = np.asarray(values)
    kind = {"f": np.float32, "b": np.bool_}.get(array.dtype.kind, np.int64)
    return torch.from_numpy(array.astype(kind)).to(device_of(network))


def array(values: Tensor) -> Floats:
    return values.detach().float().cpu().numpy()


def learn_next_steps(
    network: nn.Module, logits: Callable[[Histories], Tensor], validation: Validation, schedule: Schedule,
    batch: int, progress: Progress, penalty: Penalty = float, steps_per_epoch: int | None = None,
) -> list[float]:  # fmt: skip
    """A softmax over all resources at each next step of `validation.training`. Returns each epoch's NDCG@10.

    `logits` gives histories by resources. With `steps_per_epoch`, each epoch sees a fresh sample of that many steps.
    """
    steps = NextSteps.of(validation.training)
    weight = steps.weight / (steps.weight.mean() if len(steps.weight) else 1)

    def batches(random: np.random.Generator) -> list[Ints]:
        return shuffled(len(weight), batch, random)[: steps_per_epoch and -(-steps_per_epoch // batch)]

    def loss(rows: Ints) -> Tensor:
        found = logits(steps.before.take(rows))
        losses = functional.cross_entropy(found, tensor(steps.resource[rows], network), reduction="none")
        return (losses * tensor(weight[rows], network)).mean() + penalty()

    def validate() -> float:
        return validation.ndcg(lambda histories: array(logits(histories)))

    return train(network, batches, loss, validate if len(validation.answer) else None, schedule, progress)


def learn_clicks(
    network: nn.Module, logits: Callable[[Ints, Ints], Tensor], clicks: Clicks, schedule: Schedule, batch: int,
    progress: Progress, penalty: Penalty = float,
) -> list[float]:  # fmt: skip
    """Binary cross-entropy on the training pairs. Returns each epoch's AUC on the validation pairs.

    `logits` takes rows of the histories and a resource for each. A clicked training resource is in its own history,
    and must be left out of it there.
    """
    training, checked = clicks

    def loss(rows: Ints) -> Tensor:
        found = logits(training.history[rows], training.resource[rows])
        clicked = tensor(training.clicked[rows], network).to(found.dtype)
        return functional.binary_cross_entropy_with_logits(found, clicked) + penalty()

    def validate() -> float:
        parts = slices(len(checked.clicked), batch)
        found = np.concatenate([array(logits(checked.history[rows], checked.resource[rows])) for rows in parts])
        return np.nan if np.isnan(found).any() else auc(found, checked.clicked)

    def batches(random: np.random.Generator) -> list[Ints]:
        return shuffled(len(training.clicked), batch, random)

    measurable = 0 < checked.clicked.sum() < len(checked.clicked)
    return train(network, batches, loss, validate if measurable else None, schedule, progress)
