"""How many learners used each resource, and the other facts of its use that the ranker weighs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, padded
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.base import Edits, Scorer

_DAY = 86_400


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

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        histories, size = dataset.histories, len(dataset.catalogue)
        steps = histories.steps
        row, step = histories.positions
        resource, first = steps.resource[step], steps.first[step]
        learners = np.bincount(resource[first], minlength=size).astype(np.float32)

        def mean(values: Floats | Flags, among: Flags, doubt: float = 1.0) -> Floats:
            """Drawn towards the overall mean where there are few values."""
            overall = values[among].mean() if among.any() else 0.0
            totals = np.bincount(resource[among], values[among], size) + doubt * overall
            means = totals / (np.bincount(resource[among], minlength=size) + doubt)
            return np.where(learners > 0, means, 0).astype(np.float32)

        place, length = step - histories.begin[row], histories.lengths[row]
        facts = {
            "place": mean((place + 0.5) / length, first),
            "starts": mean(place == 0, first, 3),
            "ends": mean(place == length - 1, first, 3),
            "audience": mean(np.log(length), first),
            "strength": mean(steps.strength[step], np.ones(len(step), bool), 3),
            "progress": mean(steps.progress[step], steps.progress[step] >= 0, 3),
        }
        first_used, last_used = np.full((2, size), np.nan)
        np.fmin.at(first_used, resource, steps.time[step])
        np.fmax.at(last_used, resource, steps.time[step])
        return cls(learners, learners / max(float(learners.sum()), 1), facts, first_used, last_used)

    @cached_property
    def _end(self) -> float:
        return float(np.fmax.reduce(self.last_used))

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        out += np.float32(weight) * self.shares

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
        )
