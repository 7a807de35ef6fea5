"""What the networks share as scorers: settings, stored weights, and logits turned into chances and contributions."""

import threading
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Floats, Ints
from studypath.data.clicks import Clicks
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.packing import pack
from studypath.errors import missing_extra
from studypath.models.base import Edits, Scorer
from studypath.models.neural.settings import checked
from studypath.models.neural.steps import batches_of, only_steps
from studypath.progress import Progress, silent
from studypath.training.checkpoints import about

if TYPE_CHECKING:
    from torch import nn

_MOST_CREDITED = 20
"""A score is shared among this many of the history's latest resources."""
_REBUILDING = threading.RLock()


class Span(NamedTuple):
    """A range of numbers to tune over."""

    low: float
    high: float
    log: bool = False


def require_torch(purpose: str) -> None:
    if not find_spec("torch"):
        raise missing_extra("neural", purpose)


def weights_of(network: "nn.Module") -> dict[str, NDArray[Any]]:
    """A network's state as plain arrays, for `NeuralScorer.weights`."""
    return {name: values.detach().cpu().numpy().copy() for name, values in network.state_dict().items()}


@dataclass(frozen=True)
class NeuralScorer(Scorer):
    prior_weight = 1.0
    Settings: ClassVar[type]
    """A frozen dataclass of numbers, words and switches, all with defaults. It has `seed` and `epochs`."""
    ablations: ClassVar[Mapping[str, Mapping[str, Any]]]
    """For each part of the method, the settings that turn it off."""
    tunable: ClassVar[Mapping[str, Span | Sequence[Any]]]
    quick: ClassVar[Mapping[str, Any]] = {}
    """Settings that learn a toy school within a second, for the contract suite."""
    parts: ClassVar[tuple[type, ...]] = ()
    """The dataclasses among its fields, other than `Sparse` and `Graph`, which unpacking must be allowed to make."""

    settings: dict[str, Any]
    weights: dict[str, NDArray[Any]] = field(default_factory=dict, kw_only=True)
    known_resources: int = field(default=0, kw_only=True)
    """How many resources it was trained on. `fit_with` sets it."""

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> Any:
        """The `Settings` with these values, which may be text."""
        return checked(cls.name, cls.Settings, settings)

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return cls.fit_with(dataset, {})

    @classmethod
    def fit_with(
        cls, dataset: Dataset, settings: Mapping[str, Any], progress: Progress = silent, clicks: Clicks | None = None
    ) -> Self:
        """With `clicks` it learns to tell clicked pairs from others. Else it learns the histories' next steps."""
        chosen, histories = cls.check_settings(settings), dataset.histories
        require_torch(f"The model {cls.name}")
        catalogue = dataset.catalogue.wording, *pack(dataset.catalogue.graph)[0].values()
        pairs = [column for part in clicks or () for column in part]
        with about(repr((cls.name, chosen)), histories.begin, histories.end, *histories.steps, *catalogue, *pairs):
            scorer = cls.trained(dataset, chosen, progress, clicks)
        return replace(scorer, settings=asdict(chosen) | scorer.settings, known_resources=len(dataset.catalogue))

    @classmethod
    @abstractmethod
    def trained(cls, dataset: Dataset, settings: Any, progress: Progress, clicks: Clicks | None) -> Self: ...

    @abstractmethod
    def logits(self, histories: Histories) -> Floats:
        """Histories by the resources that it was trained on.

        The scoring methods pass a bounded batch that is never empty, without any steps on later resources.
        """

    def logits_at(self, histories: Histories, candidates: Ints) -> Floats:
        """After training on clicks, these are the log-odds of a click."""
        found = np.zeros(candidates.shape, np.float32)
        for rows in batches_of(histories):
            found[rows] = np.take_along_axis(self.logits(histories.take(rows)), candidates[rows], 1)
        return found

    def blank_network(self) -> "nn.Module":
        """A network of the right shape for `weights`. A scorer that uses `network` must give one."""
        raise NotImplementedError

    @property
    def network(self) -> Any:
        """Rebuilt once from `weights`, on the best device, with no dropout and no gradients."""
        with _REBUILDING:
            return self._network

    @cached_property
    def _network(self) -> "nn.Module":
        from studypath.training.trainer import restored

        return restored(self.blank_network, self.weights)

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        for rows, chances in self._batched_chances(histories):
            out[rows, : self.known_resources] += np.float32(weight) * chances

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return self._at_and_surest(histories, candidates)[0]

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        """How sure it is of its first choice tells the ranker how far to trust it."""
        found, surest = self._at_and_surest(histories, candidates)
        return {"confidence": surest, "relative": found / surest}

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        """Each resource gets what the score loses without it, and an equal share of what that leaves over."""
        taken = history.steps.resource[history.positions[1]]
        latest = list(dict.fromkeys(taken[taken < self.known_resources][::-1].tolist()))[:_MOST_CREDITED]
        if not latest or resource >= self.known_resources:
            return {}

        def without_each() -> Floats:
            copies = history.take(np.zeros(len(latest), int))
            row, step = copies.positions
            return self._chances(only_steps(copies, history.steps.resource[step] != np.array(latest)[row]))

        score = float(self.scores_at(history, np.array([[resource]]))[0, 0])
        # They are the same for every resource of a list. `self` already stands for the history's own chances.
        lost = score - history.derived(self.weights, without_each)[:, resource].astype(float)
        return dict(zip(latest, (lost + (score - lost.sum()) / len(latest)).tolist(), strict=True))

    def updated(self, edits: Edits) -> Self:
        return self

    def _at_and_surest(self, histories: Histories, candidates: Ints) -> tuple[Floats, Floats]:
        found, surest = np.zeros(candidates.shape, np.float32), np.zeros((len(histories), 1), np.float32)
        for rows, chances in self._batched_chances(histories):
            found[rows] = np.take_along_axis(chances, np.minimum(candidates[rows], self.known_resources - 1), 1)
            surest[rows, 0] = chances.max(1)
        return found * (candidates < self.known_resources), surest

    def _batched_chances(self, histories: Histories) -> Iterator[tuple[slice, Floats]]:
        batches = batches_of(histories)
        if len(batches) == 1:
            # The blend, the ranker and the reasons all ask about the same histories, and the network runs once.
            yield batches[0], histories.derived(self, lambda: self._chances(histories))
        else:
            yield from ((rows, self._chances(histories.take(rows))) for rows in batches)

    def _chances(self, histories: Histories) -> Floats:
        require_torch(f"The built model uses the network {self.name}, which runs on PyTorch, so serving it")
        if histories.resource_count > self.known_resources:
            known = histories.steps.resource[histories.positions[1]] < self.known_resources
            histories = replace(only_steps(histories, known), resource_count=self.known_resources)
        logits = self.logits(histories)
        chances: Floats = np.exp(logits - logits.max(1, keepdims=True), dtype=np.float32)
        chances /= chances.sum(1, keepdims=True)
        return chances
