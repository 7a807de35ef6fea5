"""Skip-gram with negative sampling over random walks, which gives the resource vectors their start."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from studypath.data.arrays import Ints
from studypath.models.neural.learning import tensor
from studypath.models.neural.updsr.network import Vectors
from studypath.models.neural.updsr.walks import LENGTH
from studypath.progress import Progress
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, train

_WINDOW, _NEGATIVES = 5, 5
_SHARED_NEGATIVES = 64
"""A batch's walks share their negatives, which are weighted to count as `_NEGATIVES` for each pair."""
_BATCH = 256


def pretrain(vectors: Vectors, walks: Ints, seed: int, progress: Progress) -> None:
    apart = np.abs(np.arange(LENGTH)[:, None] - np.arange(LENGTH))
    visits = np.cumsum(np.bincount(walks[walks >= 0]) ** 0.75)

    def batches(random: np.random.Generator) -> list[tuple[Ints, Ints]]:
        return [
            (rows, visits.searchsorted(random.uniform(0, visits[-1], _SHARED_NEGATIVES), "right"))
            for rows in shuffled(len(walks), _BATCH, random)
        ]

    def loss(batch: tuple[Ints, Ints]) -> Tensor:
        visited, negatives = walks[batch[0]], batch[1]
        paired = (visited[:, :, None] >= 0) & (visited[:, None] >= 0) & (apart > 0) & (apart <= _WINDOW)
        used, places = np.unique(np.append(np.maximum(visited, 0), negatives), return_inverse=True)
        inputs, outputs = vectors(tensor(used, vectors))
        walked, drawn = tensor(places, vectors).tensor_split([visited.size])
        centres, contexts = (table.index_select(0, walked).view(*visited.shape, -1) for table in (inputs, outputs))
        together = (softplus(-torch.bmm(centres, contexts.mT)) * tensor(paired, vectors)).sum()
        pairs = np.bincount(places[: visited.size], paired.sum(2).ravel(), len(used))
        against = softplus(inputs @ outputs[drawn].T).mean(1) @ tensor(pairs, vectors)
        return (together + _NEGATIVES * against) / int(paired.sum())

    train(vectors, batches, loss, None, Schedule(1, rate=0.03, seed=seed), progress)
