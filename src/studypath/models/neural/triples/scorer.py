"""A network over triples as a scorer."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.neural.base import NeuralScorer, weights_of
from studypath.models.neural.steps import batches_of
from studypath.progress import Progress, silent

if TYPE_CHECKING:
    from torch import Tensor

    from studypath.models.neural.triples.network import TripleNetwork


@dataclass(frozen=True)
class TripleScorer(NeuralScorer):
    click_defaults: ClassVar[Mapping[str, Any]]
    """Where the defaults for clicks differ from those for next steps."""

    predicts_clicks: bool = False

    @staticmethod
    @abstractmethod
    def network_type() -> type["TripleNetwork"]: ...

    @classmethod
    def fit_with(
        cls, dataset: Dataset, settings: Mapping[str, Any], progress: Progress = silent, clicks: Clicks | None = None
    ) -> Self:
        return super().fit_with(dataset, {**cls.click_defaults, **settings} if clicks else settings, progress, clicks)

    @classmethod
    def trained(cls, dataset: Dataset, settings: Any, progress: Progress, clicks: Clicks | None) -> Self:
        from studypath.models.neural.triples.training import fitted

        network = fitted(cls.network_type(), dataset, settings, progress, clicks)
        return cls({}, clicks is not None, weights=weights_of(network))

    def blank_network(self) -> "TripleNetwork":
        return self.network_type()(self.Settings(**self.settings), len(self.weights["entities.weight"]), self.weights)

    @cached_property
    def _catalogue(self) -> "Tensor":
        vectors: Tensor = self.network.catalogue()
        return vectors

    def logits(self, histories: Histories) -> Floats:
        found: Floats = self.network.ranked(histories, np.arange(self.known_resources), self._catalogue).cpu().numpy()
        return found

    def logits_at(self, histories: Histories, candidates: Ints) -> Floats:
        """For clicks, every pair is scored by the whole method, whether or not it would make a shortlist."""
        if not self.predicts_clicks:
            return super().logits_at(histories, candidates)
        found = np.zeros(candidates.shape, np.float32)
        for rows in batches_of(histories):
            for part in slices(candidates.shape[1], self.settings["shortlist"]):
                logits = self.network.click_logits(histories.take(rows), candidates[rows, part], self._catalogue)
                found[rows, part] = logits.cpu().numpy()
        return found
