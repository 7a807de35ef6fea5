"""Teaching the matcher, from exact distances or from edited copies."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from studypath.data.arrays import Floats, Ints
from studypath.learner.matching.copies import edited_pairs
from studypath.learner.matching.graphs import Examples, Graph, Graphs
from studypath.learner.matching.network import Matcher
from studypath.progress import Progress, silent
from studypath.training.trainer import Schedule, seeded, train

ON_DISTANCES = Schedule(epochs=30, patience=30, rate=4e-3, weight_decay=0.05, largest_gradient=0.02)
ON_COPIES = Schedule(epochs=4, rate=3e-3)
_BLOCK, _BLOCKS_PER_EPOCH = 32, 100
_NODES_PER_BATCH, _BATCHES_PER_EPOCH = 256, 25
_SHARPNESS = 4


def trained_on_distances(
    graphs: Graphs, distances: Floats, schedule: Schedule = ON_DISTANCES, progress: Progress = silent
) -> Matcher:
    """`distances` is graphs by graphs, negative where unknown. A tenth of the graphs is kept to choose the epoch."""
    order = np.random.default_rng(schedule.seed).permutation(len(graphs))
    held, used = np.split(order, [max(len(order) // 10, 1)])
    # Graphs with many twins are drawn less often, or rare shapes would hardly be seen.
    chances = np.maximum((distances[np.ix_(used, used)] == 0).sum(1), 1) ** -0.7
    chances /= chances.sum()

    def among(chosen: Ints, queries: int) -> Examples:
        """All known pairs with one of the first `queries`, so that encoding a few graphs serves many pairs."""
        known = distances[np.ix_(chosen[:queries], chosen)]
        left, right = np.nonzero(np.triu(known >= 0, 1))
        return Examples(graphs.take(chosen), left, right, known[left, right].astype(np.float32))

    def batches(random: np.random.Generator) -> list[Examples]:
        blocks = (random.choice(used, min(_BLOCK, len(used)), False, chances) for _ in range(_BLOCKS_PER_EPOCH))
        return [among(block, _BLOCK) for block in blocks]

    return _trained(batches, among(order[: 3 * len(held)], len(held)), schedule, progress)


def trained_on_copies(graphs: Sequence[Graph], schedule: Schedule = ON_COPIES, progress: Progress = silent) -> Matcher:
    """Needs no distances: it edits the graphs at random, and learns what the edits cost and which node became which."""
    count = _NODES_PER_BATCH // max(len(graph.labels) for graph in graphs) + 1

    def examples(random: np.random.Generator, count: int) -> Examples:
        return edited_pairs([graphs[number] for number in random.integers(len(graphs), size=count)], random)

    def batches(random: np.random.Generator) -> list[Examples]:
        return [examples(random, count) for _ in range(_BATCHES_PER_EPOCH)]

    return _trained(batches, examples(np.random.default_rng(schedule.seed + 1), 4 * count), schedule, progress)


def _trained(
    batches: Callable[[np.random.Generator], Sequence[Examples]],
    validation: Examples,
    schedule: Schedule,
    progress: Progress,
) -> Matcher:
    with seeded(schedule.seed):
        matcher = Matcher(validation.graphs)

    def loss(examples: Examples) -> Tensor:
        graphs, left, right, distances, partners = examples
        guess = matcher.guess(graphs, matcher.encode(graphs), left, right)
        scale = -matcher.tensor(graphs.mean_sizes(left, right))
        error = mse_loss((guess.distances / scale).exp(), (matcher.tensor(distances) / scale).exp())
        if partners is None:
            return error
        kept = matcher.tensor(partners >= 0)
        return error + cross_entropy(-_SHARPNESS * guess.costs[kept], matcher.tensor(partners)[kept])

    train(matcher, batches, loss, lambda: -loss(validation).item(), schedule, progress)
    return matcher
