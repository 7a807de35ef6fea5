"""What the networks share as scorers: settings, ablations, and logits turned into chances."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.errors import missing_extra
from studypath.models.base import Edits, Scorer
from studypath.progress import Progress, silent


class Span(NamedTuple):
    """A range of numbers to tune over."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class NeuralScorer(Scorer):
    prior_weight = 1.0
    Settings: ClassVar[type]
    """A frozen dataclass of numbers, words and switches, all with defaults. It has `seed` and `epochs`."""
    ablations: ClassVar[Mapping[str, Mapping[str, Any]]]
    """For each part of the method, the settings that turn it off."""
    tunable: ClassVar[Mapping[str, Span | Sequence[Any]]]

    settings: dict[str, Any]

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return cls.fit_with(dataset, {})

    @classmethod
    def fit_with(
        cls, dataset: Dataset, settings: Mapping[str, Any], progress: Progress = silent, clicks: Clicks | None = None
    ) -> Self:
        """With `clicks` it learns to tell clicked pairs from others. Else it learns the histories' next steps."""
        if not find_spec("torch"):
            raise missing_extra("neural", f"The model {cls.name}")
        return cls.trained(dataset, cls.Settings(**settings), progress, clicks)

    @classmethod
    @abstractmethod
    def trained(cls, dataset: Dataset, settings: Any, progress: Progress, clicks: Clicks | None) -> Self: ...

    @abstractmethod
    def logits(self, histories: Histories) -> Floats:
        """Histories by the resources that it was trained on. Steps on later resources are passed over."""

    def logits_at(self, histories: Histories, candidates: Ints) -> Floats:
        """After training on clicks, these are the log-odds of a click."""
        return np.take_along_axis(self.logits(histories), candidates, 1)

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        logits = self.logits(histories)
        chances = np.exp(logits - logits.max(1, keepdims=True))
        out[:, : logits.shape[1]] += chances * (weight / chances.sum(1, keepdims=True))

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return np.take_along_axis(self.scores(histories), candidates, 1)

    def updated(self, edits: Edits) -> Self:
        return self
