"""The sparse counts that scorers are fitted from. They add up across partitions of learners, and across days."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.allocator import return_freed_memory
from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.histories import WHOLE, Histories
from studypath.data.partitions import PARTITION_STEPS, over_partitions
from studypath.data.sparse import Sparse

NEIGHBOURS = 150
"""The most entries that a table keeps in each row."""
_FEWEST_NEIGHBOURS, _TABLE_ENTRIES = 64, 16_000_000
_FEWEST_COUNTED, _COUNTED_ENTRIES = 128, 32_000_000

Count = Callable[[int | None, Histories, None], list[Sparse]]
"""Gives a partition's matrices, with at most so many entries in each row."""


def neighbours_kept(resources: int) -> int:
    """Fewer in a very large catalogue, whose tables would otherwise take gigabytes."""
    return int(np.clip(_TABLE_ENTRIES // max(resources, 1), _FEWEST_NEIGHBOURS, NEIGHBOURS))


def counts_kept(resources: int) -> int:
    """Of the counts in each row. Nearly all pairs in a large catalogue occur once, by chance."""
    return max(_COUNTED_ENTRIES // max(resources, 1), _FEWEST_COUNTED)


@dataclass(frozen=True)
class NextSteps:
    """Every step that took a learner to a new resource that they were not against."""

    histories: Histories
    history: Ints
    step: Ints

    @staticmethod
    def of(histories: Histories) -> "NextSteps":
        steps, rows, kept_steps, done = histories.steps, [], [], 0
        for partition in histories.partitions(PARTITION_STEPS):
            row, step = partition.positions
            kept = steps.first[step] & (steps.strength[step] > 0)
            rows.append((row[kept] + done).astype(np.int32))
            kept_steps.append(step[kept])
            done += len(partition)
        return NextSteps(histories, np.concatenate(rows), np.concatenate(kept_steps))

    def __len__(self) -> int:
        return len(self.step)

    def take(self, chosen: Ints | Flags) -> "NextSteps":
        return NextSteps(self.histories, self.history[chosen], self.step[chosen])

    @cached_property
    def before(self) -> Histories:
        """The history before each step."""
        return self.histories.prefixes(self.history, self.step)

    @property
    def place(self) -> Ints:
        """How many steps came before each."""
        return self.step - self.histories.begin[self.history]

    @cached_property
    def resource(self) -> Ints:
        return self.histories.steps.resource[self.step]

    @property
    def time(self) -> Floats:
        return self.histories.steps.time[self.step]

    @cached_property
    def weight(self) -> Floats:
        """Very active learners would drown out the rest, and a learner's later steps say more about the present."""
        of_learner = (np.maximum(self.histories.lengths, 1) ** -0.3).astype(np.float32)
        from_end = (self.histories.end[self.history] - self.step).astype(np.float32)
        return of_learner[self.history] / np.sqrt(np.sqrt(from_end))

    def matrix(self) -> Sparse:
        """Steps by resources, with each step's weight at the resource that it went to."""
        return Sparse.one_per_row(self.resource, self.weight, self.histories.resource_count)


@dataclass(frozen=True)
class News:
    """The learners who were active since a scorer was fitted, row by row as they were then and as they are now."""

    before: Histories
    now: Histories
    known_steps: float
    """About how many next steps the scorers have seen."""

    @cached_property
    def steps(self) -> NextSteps:
        """The next steps that are new."""
        then, now = NextSteps.of(self.before), NextSteps.of(self.now)
        taken, known = (steps.history.astype(np.int64) << 32 | steps.resource for steps in (now, then))
        return now.take(~np.isin(taken, known))

    @cached_property
    def wholes(self) -> tuple[Sparse, Floats]:
        """The whole histories that are new, with a sign of 1, and those that they replace, with -1."""
        rows = np.unique(self.steps.history)
        used = Sparse.stack([whole_histories(histories.take(rows)) for histories in (self.now, self.before)])
        return used, np.array([1, -1], np.float32).repeat(len(rows))

    @property
    def share(self) -> float:
        """Of all next steps."""
        return len(self.steps) / max(self.known_steps + len(self.steps), 1)


def summed(histories: Histories, count: Count, keep: int | None = None, size: int = 1) -> list[Sparse]:
    """The sums of the matrices that `count` gives for each partition, with the `keep` largest entries of each row.

    Partitions are `size` times as large as usual.
    """
    waiting: list[list[Sparse]] = []
    parts = ((partition, None) for partition in histories.partitions(size * PARTITION_STEPS))
    for counted in over_partitions(count, keep, parts):
        waiting.append(counted)
        sizes = [sum(len(matrix.values) for matrix in matrices) for matrices in waiting]
        # Waiting until the new counts outweigh the total keeps the adding linear.
        if 2 * sizes[0] < sum(sizes):
            waiting = [_added(waiting, keep)]
            return_freed_memory()
    return _added(waiting, keep)


def _added(counted: list[list[Sparse]], keep: int | None) -> list[Sparse]:
    return counted[0] if len(counted) == 1 else [Sparse.total(parts, keep) for parts in zip(*counted, strict=True)]


def latest(times: Floats, count: int) -> Ints:
    """The places of the latest times, in their order. Of equal or unknown times, the later places are taken."""
    times = np.nan_to_num(times, nan=-np.inf)
    cut = np.partition(times, len(times) - count)[-count]
    later = np.flatnonzero(times > cut)
    return np.sort(np.append(later, np.flatnonzero(times == cut)[len(later) - count :]))


def liked(weights: Sparse) -> Sparse:
    """History weights without the resources that the learner was against."""
    return weights if weights.values.min(initial=1) > 0 else weights.where(weights.values > 0)


def whole_histories(histories: Histories) -> Sparse:
    """Histories by resources, each history counting less the longer it is."""
    return liked(histories.weights(WHOLE)).unit_rows()


def co_occurrence(histories: Histories) -> Sparse:
    """How often two resources are in one history."""
    keep = counts_kept(histories.resource_count)
    # A step is one entry here, so a partition can be large, and then fewer counts are dropped.
    return histories.derived(co_occurrence, lambda: summed(histories, _together, keep, size=8)[0])


def _together(keep: int | None, partition: Histories, _: None) -> list[Sparse]:
    used = whole_histories(partition)
    return [used.transposed().times(used, keep)]
