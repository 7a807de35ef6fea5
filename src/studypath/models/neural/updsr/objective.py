"""The loss on a batch of histories and the next few resources of each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.models.counts import NextSteps
from studypath.models.neural.learning import tensor
from studypath.models.neural.updsr.denoising import LIKELY
from studypath.models.neural.updsr.network import Network
from studypath.models.neural.updsr.windows import Reader, Windows, remembered
from studypath.training.trainer import mixed_precision

_LATER_TARGETS = 0.2
"""Each target counts this share of the one before it."""
_BINARY_NEGATIVES = 3


class Examples(NamedTuple):
    before: Histories
    targets: Ints
    """Examples by the next few new resources."""
    shares: Floats
    """Of each target. They sum to one, and are zero past the end of the history."""
    weight: Floats

    @staticmethod
    def of(histories: Histories, stray: Floats, targets: int) -> "Examples":
        """`stray` is each step's chance of being a stray click."""
        steps = NextSteps.of(histories)
        kept = np.flatnonzero((trust := 1 - stray[steps.before.end]) > 1 - LIKELY)
        ahead = np.arange(len(kept))[:, None] + np.arange(targets)
        later = kept[np.minimum(ahead, len(kept) - 1)]
        real = (ahead < len(kept)) & (steps.history[later] == steps.history[kept, None])
        shares = real * _LATER_TARGETS ** np.arange(targets)
        # What newcomers take first is another question, and must not crowd out the steps that follow a history.
        weight = (steps.weight * trust)[kept] * np.where(steps.before.lengths[kept] > 0, 1, 0.2)
        resources = steps.resource[np.where(real, later, kept[:, None])]
        return Examples(steps.before.take(kept), resources, shares / shares.sum(1, keepdims=True), weight)

    def take(self, rows: Ints) -> "Examples":
        return Examples(self.before.take(rows), self.targets[rows], self.shares[rows], self.weight[rows])


@dataclass(frozen=True)
class Objective:
    network: Network
    reader: Reader
    popularity: Floats
    """Each resource's share of the targets."""

    def loss(self, batch: Examples, random: np.random.Generator) -> Tensor:
        network, windows = self.network, self.reader.windows(batch.before, random)
        classes, drawn = self._classes(batch, random)
        if network.sampled:
            used, windows = renumbered(windows, classes)
            tables = network.tables(tensor(used, network))
            outputs = tables.outputs.index_select(0, tensor(used.searchsorted(classes), network))
        else:
            tables = network.tables()
            outputs = tables.outputs
        found = network(tables, windows)
        place = np.full(len(self.popularity), -1)
        place[classes] = np.arange(len(classes))
        targets, shares = tensor(place[batch.targets], network), tensor(batch.shares, network)
        weight = tensor(batch.weight / batch.weight.sum(), network)[:, None]
        if network.settings.loss == "binary":
            return _binary_loss(found, outputs, targets, shares * weight, place[drawn])
        if network.sampled:
            outputs = torch.cat([outputs[:, :-1], outputs[:, -1:] - self._log_inclusion(batch, classes)], 1)
        row, step = remembered(batch.before).positions
        seen = place[batch.before.steps.resource[step]]
        taken = tensor((row * len(classes) + seen)[seen >= 0], network)
        return softmax_loss(found, outputs, targets, shares, weight, taken)

    def _classes(self, batch: Examples, random: np.random.Generator) -> tuple[Ints, Ints]:
        """The resources that compete: all of them, or the batch's targets and a uniform sample. Then that sample."""
        everything = np.arange(len(self.popularity))
        if not self.network.sampled:
            return everything, everything
        drawn = random.choice(len(everything), self.network.settings.negatives, replace=False)
        return np.union1d(drawn, batch.targets), drawn

    def _log_inclusion(self, batch: Examples, classes: Ints) -> Tensor:
        """Popular resources are among the classes more often, and would otherwise be pushed down for it."""
        not_drawn = 1 - self.network.settings.negatives / len(self.popularity)
        left_out = not_drawn * (1 - self.popularity[classes]) ** np.count_nonzero(batch.shares)
        return tensor(np.log1p(-left_out), self.network)[:, None]


def renumbered(windows: Windows, others: Ints) -> tuple[Ints, Windows]:
    """The resources that a batch needs, and its windows as places among them."""
    used = np.unique(np.concatenate([windows.resources[windows.resources >= 0], windows.bag, others]))
    places = np.where(windows.resources >= 0, used.searchsorted(windows.resources), -1)
    return used, windows._replace(resources=places, bag=used.searchsorted(windows.bag))


def softmax_loss(
    found: Tensor, outputs: Tensor, targets: Tensor, shares: Tensor, weight: Tensor, taken: Tensor
) -> Tensor:
    """Has the gradient of the cross-entropy, though not its value. `taken` are flat places of logits to rule out.

    Autograd would make six passes over the logits and keep two copies. Their gradient is just chances less shares.
    """
    with torch.no_grad(), mixed_precision(found.device):
        logits = found @ outputs.T
        logits.view(-1).index_fill_(0, taken, -torch.inf)
        errors = logits.softmax(1)
        errors.scatter_add_(1, targets, -shares.to(errors.dtype))
        for_found, for_outputs = (errors @ outputs) * weight, ((found * weight).T @ errors).T
    return (found * for_found).sum() + (outputs * for_outputs).sum()


def _binary_loss(found: Tensor, outputs: Tensor, targets: Tensor, weight: Tensor, pool: Ints) -> Tensor:
    """The paper's loss: each target against a few random resources."""
    drawn = torch.from_numpy(pool)[torch.randint(len(pool), (*targets.shape, _BINARY_NEGATIVES))].to(targets.device)
    compared = torch.cat([targets[:, :, None], drawn], 2)
    logits = (outputs.index_select(0, compared.flatten()).view(*compared.shape, -1) * found[:, None, None]).sum(3)
    return ((softplus(-logits[:, :, 0]) + softplus(logits[:, :, 1:]).sum(2)) * weight).sum()
