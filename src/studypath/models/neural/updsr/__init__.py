"""UPD-SR: denoised histories, read by self-attention over the short and the long term."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from studypath.data.arrays import Floats, Ints
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.neural.base import NeuralScorer, Span, weights_of
from studypath.models.neural.updsr.denoising import Likeness
from studypath.models.neural.updsr.settings import Settings
from studypath.models.neural.updsr.walks import slots_of
from studypath.progress import Progress

if TYPE_CHECKING:
    from studypath.models.neural.updsr.network import Network, Tables

_ABLATIONS: dict[str, dict[str, Any]] = {
    "denoising": {"denoise": False},
    "sparing": {"spare": False},
    "truncation": {"truncate": False},
    "strong and weak actions": {"actions": False},
    "attributes": {"attributes": False},
    "random walks": {"walks": 0},
    "short term": {"short": 0},
    "long term": {"long": 0},
    "self-attention": {"attention": False},
    "learned gate": {"fusion": "switch"},
    "learner profile": {"profile": False},
    "hidden layer": {"hidden": 0},
    "several targets": {"targets": 1},
    "softmax": {"loss": "binary"},
}
_TUNABLE = {
    "rate": Span(0.001, 0.02, log=True),
    "dropout": Span(0.0, 0.6),
    "weight_decay": Span(0.01, 1.0, log=True),
    "threshold": Span(0.0, 0.5),
    "width": (64, 128, 256),
    "short": (3, 5, 8),
    "targets": (1, 2, 3),
}


@dataclass(frozen=True)
class UpdsrScorer(NeuralScorer):
    name = "updsr"
    Settings = Settings
    ablations = _ABLATIONS
    tunable = _TUNABLE
    quick: ClassVar = {"width": 32, "hidden": 16, "epochs": 5, "rate": 0.04, "dropout": 0.1, "batch": 128}
    parts = (Likeness,)

    slots: Ints
    likeness: Likeness

    @classmethod
    def trained(cls, dataset: Dataset, settings: Any, progress: Progress, clicks: Clicks | None) -> Self:
        from studypath.models.neural.updsr.fitting import fitted

        slots = slots_of(dataset.catalogue, settings.attributes)
        network, likeness = fitted(dataset.histories, slots, settings, progress, clicks)
        return cls({}, slots, likeness, weights=weights_of(network))

    def blank_network(self) -> "Network":
        from studypath.models.neural.updsr.network import Network

        return Network(self.slots, Settings(**self.settings))

    @cached_property
    def _tables(self) -> "Tables":
        network: Network = self.network
        return network.tables()

    def logits(self, histories: Histories) -> Floats:
        from studypath.models.neural.updsr.fitting import logits_of

        return logits_of(self.network, self._tables, self.likeness, histories)
