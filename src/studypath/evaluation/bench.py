"""What a study needs of a task, be it ranking what comes next or predicting clicks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from studypath.data.arrays import Floats
from studypath.data.dataset import Dataset
from studypath.evaluation.terms import Term
from studypath.evaluation.variants import Variant
from studypath.progress import Progress


class Bench(ABC):
    task: ClassVar[str]
    metrics: ClassVar[Mapping[str, Term]]
    tested: ClassVar[tuple[str, ...]]
    """The metrics whose differences are tested. The first is the one that is tuned for."""
    baselines: ClassVar[tuple[str, ...]]

    dataset: Dataset
    learners: list[str]

    @abstractmethod
    def marks(self, variant: Variant, seed: int, progress: Progress) -> dict[str, Floats]:
        """For each metric a value for each of `learners`, whose mean is the figure on the test data."""

    @abstractmethod
    def validation_score(self, model: str, progress: Progress) -> float:
        """The first tested metric, on data that the first seed's test does not hold."""

    @abstractmethod
    def engine_parts(self) -> dict[str, str]:
        """What an ablation can leave out, and the words for it."""

    @abstractmethod
    def varies(self, variant: Variant) -> bool:
        """Whether another seed would give other marks."""

    @abstractmethod
    def method(self) -> str:
        """How the data was split, in a sentence."""

    @abstractmethod
    def counts(self) -> dict[str, int]: ...

    @abstractmethod
    def notes(self) -> list[str]: ...
