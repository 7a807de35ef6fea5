"""Ways to cut examples into batches of their numbers."""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Ints, slices

_LENGTH_NOISE = 0.15


def shuffled(count: int, size: int, random: np.random.Generator) -> list[Ints]:
    order = random.permutation(count)
    return [order[part] for part in slices(count, size)]


def by_length(lengths: Sequence[int], size: int, random: np.random.Generator | None = None) -> list[Ints]:
    """Sequences of like length together, so that little is padding. `random` varies the members and the order."""
    noise = random.uniform(1, 1 + _LENGTH_NOISE, len(lengths)) if random else 1
    order = np.argsort(np.array(lengths) * noise, kind="stable")
    batches = [order[part] for part in slices(len(order), size)]
    return [batches[number] for number in random.permutation(len(batches))] if random else batches
