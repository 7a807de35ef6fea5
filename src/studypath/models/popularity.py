"""How many learners used each resource, and the other facts of its use that the ranker weighs."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from studypath.data.arrays import Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.partitions import PARTITION_STEPS, over_partitions
from studypath.data.terms import Common, Term
from studypath.models.base import Edits, Scorer
from studypath.models.counts import News

_DAY = 86_400
_DOUBTS = {"place": 1, "starts": 3, "ends": 3, "audience": 1, "strength": 3, "progress": 3}
"""A mean is drawn towards the overall one, which counts as this many values."""


@dataclass(frozen=True)
class PopularityScorer(Scorer):
    name = "popularity"
    prior_weight = 0.1

    learners: Floats
    shares: Floats
    facts: dict[str, Floats]
    """Means over each resource's learners. All are zero for a resource that nobody has used."""
    first_used: Floats
    last_used: Floats
    totals: Floats = field(default_factory=lambda: np.zeros((len(_DOUBTS), 2, 0)))
    """For each fact and resource, the sum of its values and their number."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        parts = ((partition, None) for partition in dataset.histories.partitions(PARTITION_STEPS))
        return cls._of(reduce(_Use.plus, over_partitions(_use, None, parts)))

    @classmethod
    def _of(cls, use: "_Use") -> Self:
        learners, facts = use.totals[0, 1].astype(np.float32), {}
        for (name, doubt), (sums, counts) in zip(_DOUBTS.items(), use.totals, strict=True):
            means = (sums + doubt * sums.sum() / max(counts.sum(), 1)) / (counts + doubt)
            facts[name] = np.where(learners > 0, means, 0).astype(np.float32)
        return cls(learners, learners / max(float(learners.sum()), 1), facts, use.first, use.last, use.totals)

    def informed(self, news: News) -> Self:
        others = self.totals - _use(None, news.before, None).totals
        # What was never counted, such as the history of one who had opted out, cannot be taken back.
        others = np.where(others[:, 1:] > 0, others, 0)
        return self._of(_Use(others, self.first_used, self.last_used).plus(_use(None, news.now, None)))

    @cached_property
    def _end(self) -> float:
        return float(np.fmax.reduce(self.last_used))

    def terms(self, histories: Histories) -> list[Term]:
        return [Common(self.shares)]

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return self.shares[candidates]

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        features = {name: values[candidates] for name, values in self.facts.items()}
        features["place_change"] = np.where(
            features["place"] > 0, features["place"] - self.facts["place"][histories.last, None], 0
        )
        # Time stops where the data ends, or every resource would look abandoned to a learner who is active later.
        now = np.fmin(histories.latest_time, self._end)[:, None]
        age, idle = (now - self.first_used[candidates]) / _DAY, (now - self.last_used[candidates]) / _DAY
        # A learner who is active today finds no use in the future, so the ranker is not shown any either.
        return features | {"age": np.fmax(age, 0), "idle": np.fmax(idle, 0)}

    def updated(self, edits: Edits) -> Self:
        size = len(edits.catalogue)
        return replace(
            self,
            learners=padded(self.learners, size),
            shares=padded(self.shares, size),
            facts={name: padded(values, size) for name, values in self.facts.items()},
            first_used=padded(self.first_used, size, np.nan),
            last_used=padded(self.last_used, size, np.nan),
            totals=padded(self.totals, size),
        )


class _Use(NamedTuple):
    totals: Floats
    first: Floats
    last: Floats

    def plus(self, other: "_Use") -> "_Use":
        return _Use(self.totals + other.totals, np.fmin(self.first, other.first), np.fmax(self.last, other.last))


def _use(_: None, histories: Histories, __: None) -> _Use:
    steps, size, (row, step) = histories.steps, histories.resource_count, histories.positions
    resource, first, progress = steps.resource[step], steps.first[step], steps.progress[step]
    place, length = step - histories.begin[row], histories.lengths[row]
    facts = {
        "place": ((place + 0.5) / length, first),
        "starts": (place == 0, first),
        "ends": (place == length - 1, first),
        "audience": (np.log(length), first),
        "strength": (steps.strength[step], np.ones(len(step), bool)),
        "progress": (progress, progress >= 0),
    }
    totals = [
        [np.bincount(resource, weights, size) for weights in (np.where(among, values, 0), among)]
        for values, among in map(facts.__getitem__, _DOUBTS)
    ]
    first_used, last_used = np.full((2, size), np.nan)
    np.fmin.at(first_used, resource, steps.time[step])
    np.fmax.at(last_used, resource, steps.time[step])
    return _Use(np.array(totals, float), first_used, last_used)
