"""Training from start to end: denoise, walk, pretrain the vectors, then learn next steps or clicks."""

import numpy as np
import torch
from torch import Tensor

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.clicks import Clicks
from studypath.data.histories import Histories
from studypath.models.neural.learning import array, learn_clicks, tensor
from studypath.models.neural.steps import Validation, only_steps
from studypath.models.neural.updsr.denoising import LIKELY, Likeness, lone_steps
from studypath.models.neural.updsr.network import Network, Tables
from studypath.models.neural.updsr.objective import Examples, Objective, renumbered
from studypath.models.neural.updsr.settings import Settings
from studypath.models.neural.updsr.skipgram import pretrain
from studypath.models.neural.updsr.walks import random_walks, transitions
from studypath.models.neural.updsr.windows import Reader, Windows, remembered
from studypath.progress import Progress, part_of
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, seeded, train

_FEWEST_BATCHES, _SMALLEST_BATCH = 64, 256
"""With little data the batches are smaller, so that an epoch still makes enough updates."""
_EXAMPLES_PER_EPOCH = 300_000
_TAKEN = 30.0


def fitted(
    histories: Histories, slots: Ints, settings: Settings, progress: Progress, clicks: Clicks | None
) -> tuple[Network, Likeness]:
    validation = Validation.of(histories, settings.seed)
    training = histories if clicks else validation.training
    blank = Likeness.blank(histories.resource_count)
    likeness = Likeness.of(training, settings) if settings.denoise or settings.truncate else blank
    reader = Reader.of(training, likeness, settings)
    lone = lone_steps(training, reader.earlier, settings.threshold) & settings.denoise
    stray = lone * likeness.doubt[training.steps.resource]
    with seeded(settings.seed):
        network = Network(slots, settings)
    _pretrain(network, training, reader, stray, part_of(progress, 0, 0.05))
    schedule = Schedule(settings.epochs, settings.patience, settings.rate, settings.weight_decay, seed=settings.seed)
    if clicks:
        _learn_clicks(network, histories, likeness, clicks, schedule, part_of(progress, 0.05, 1))
    else:
        _learn_next_steps(network, validation, reader, likeness, stray, schedule, part_of(progress, 0.05, 1))
    return network, likeness if settings.denoise else blank


def logits_of(network: Network, tables: Tables, likeness: Likeness, histories: Histories) -> Floats:
    """Training never weighs what a learner has already taken, so that is put far below the rest."""
    found = network(tables, _windows(network, likeness, remembered(histories)))
    logits = array(found @ tables.outputs.T)
    row, step = histories.positions
    logits[row, histories.steps.resource[step]] = (logits.min(1) - _TAKEN)[row]
    return logits


def _windows(network: Network, likeness: Likeness, histories: Histories, kept: Flags | None = None) -> Windows:
    # A copy of their own steps, since the histories may share millions with others.
    own = only_steps(histories, np.ones(histories.lengths.sum(), bool) if kept is None else kept)
    return Reader.of(own, likeness, network.settings).windows(own)


def _pretrain(network: Network, histories: Histories, reader: Reader, stray: Floats, progress: Progress) -> None:
    settings, steps = network.settings, histories.steps
    unlike = reader.earlier.max(1, initial=0) < settings.threshold
    counts = transitions(histories, (stray < LIKELY) & (steps.strength > 0), unlike & settings.truncate)
    walks = random_walks(counts, settings.walks, np.random.default_rng(settings.seed))
    if len(walks):
        pretrain(network.vectors, walks, settings.seed, progress)


def _learn_next_steps(
    network: Network, validation: Validation, reader: Reader, likeness: Likeness, stray: Floats, schedule: Schedule,
    progress: Progress,
) -> None:  # fmt: skip
    examples = Examples.of(validation.training, stray, network.settings.targets)
    if not len(examples.weight):
        return
    counts = np.bincount(examples.targets[:, 0], minlength=validation.training.resource_count)
    objective = Objective(network, reader, counts / counts.sum())
    network.vectors.outputs.weight.data[:, -1] = tensor(0.5 * np.log((counts + 1) / (counts.mean() + 1)), network)
    # An example of little weight is seldom drawn, rather than always drawn and made to count for little.
    usual = max(np.quantile(examples.weight, 0.75), examples.weight.sum() / _EXAMPLES_PER_EPOCH)
    chance = np.minimum(examples.weight / usual, 1)
    examples = examples._replace(weight=examples.weight / chance)
    size = min(max(int(chance.sum()) // _FEWEST_BATCHES, _SMALLEST_BATCH), network.settings.batch)

    def batches(random: np.random.Generator) -> list[tuple[Ints, np.random.Generator]]:
        drawn = np.flatnonzero(random.random(len(chance)) < chance)
        return [(drawn[rows], random) for rows in shuffled(len(drawn), size, random)]

    def loss(batch: tuple[Ints, np.random.Generator]) -> Tensor:
        return objective.loss(examples.take(batch[0]), batch[1])

    def validate() -> float:
        tables = network.tables()
        return validation.ndcg(lambda histories: logits_of(network, tables, likeness, histories))

    train(network, batches, loss, validate if len(validation.answer) else None, schedule, progress)


def _learn_clicks(
    network: Network, histories: Histories, likeness: Likeness, clicks: Clicks, schedule: Schedule, progress: Progress
) -> None:
    def logits(rows: Ints, resources: Ints) -> Tensor:
        own = remembered(histories.take(rows))
        row, step = own.positions
        windows = _windows(network, likeness, own, own.steps.resource[step] != resources[row])
        used, windows = renumbered(windows, resources)
        tables = network.tables(tensor(used, network))
        outputs = tables.outputs.index_select(0, tensor(used.searchsorted(resources), network))
        return torch.linalg.vecdot(network(tables, windows), outputs)

    learn_clicks(network, logits, clicks, schedule, network.settings.batch, progress)
