"""GEMRec: a learner and a resource are each a graph of concepts, and one encoder places both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.models.neural.base import NeuralScorer, Span, weights_of
from studypath.models.neural.gemrec import settings as options
from studypath.models.neural.gemrec.graphs import Atlas
from studypath.progress import Progress

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(frozen=True)
class GemrecScorer(NeuralScorer):
    name = "gemrec"
    Settings = options.Settings
    ablations: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "graph attention": {"attention": False},
        "DiffPool": {"pooling": False},
        "edit-distance loss": {"distance_weight": 0},
        "concepts": {"concepts": 0},
        "order": {"order": False},
        "gated fusion": {"fusion": False},
        "text": {"text": False},
        "video": {"video": False},
        "audio": {"audio": False},
        "identity": {"identity": False},
    }
    tunable: ClassVar[Mapping[str, Span | Sequence[Any]]] = {
        "width": (32, 64, 128),
        "layers": (1, 2, 3),
        "resources": (4, 8, 16),
        "concepts": (4, 8, 16),
        "distance_weight": Span(0.01, 1, log=True),
        "dropout": Span(0, 0.5),
        "rate": Span(1e-3, 2e-2, log=True),
    }
    quick: ClassVar[Mapping[str, Any]] = {
        "width": 32,
        "layers": 1,
        "resources": 4,
        "concepts": 3,
        "epochs": 6,
        "rate": 0.01,
    }
    parts = (Atlas,)

    atlas: Atlas
    node_vectors: Floats
    resource_vectors: Floats

    @classmethod
    def trained(cls, dataset: Dataset, settings: Any, progress: Progress, clicks: Clicks | None) -> Self:
        from studypath.models.neural.gemrec.training import Training
        from studypath.training.trainer import seeded

        with seeded(settings.seed):
            training = Training(dataset, settings, ordered=clicks is None)
        if clicks is None:
            training.learn_next_steps(progress)
        else:
            training.learn_clicks(clicks, progress)
        vectors = training.node_vectors(), training.resource_vectors()
        return cls({}, training.atlas, *vectors, weights=weights_of(training.network))

    def blank_network(self) -> "nn.Module":
        from studypath.models.neural.gemrec.network import Gemrec

        return Gemrec(len(self.resource_vectors), options.Settings(**self.settings))

    def logits(self, histories: Histories) -> Floats:
        from studypath.models.neural.learning import array, tensor

        network, graphs = self.network, self.atlas.of_learners(histories, options.Settings(**self.settings))
        (learners,) = network.encode(lambda nodes: tensor(self.node_vectors[nodes], network), graphs)
        return array(network.logits(learners, self._resources, np.arange(len(self.resource_vectors))))

    @cached_property
    def _resources(self) -> "Tensor":
        from studypath.models.neural.learning import tensor

        return tensor(self.resource_vectors, self.network)
