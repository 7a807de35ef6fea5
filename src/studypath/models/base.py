"""What every scorer is: a function from histories to a score for each resource."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.histories import RECENT, Histories, Recency
from studypath.data.records import Resource
from studypath.data.sparse import Sparse
from studypath.data.terms import Common, Product, Term
from studypath.models.counts import News


@dataclass(frozen=True)
class Edits:
    """How the catalogue has changed since a scorer last saw it."""

    catalogue: Catalogue
    resources: Mapping[int, Resource]
    """The resources that are new, or whose text or tags were edited, by number."""
    relinked: Ints
    """The resources at either end of a new or edited link."""
    rearranged: bool = True
    """Whether kinds, positions or the parts of wholes have changed."""

    @property
    def changed(self) -> Ints:
        return np.union1d(self.relinked, np.array(list(self.resources), int))


@dataclass(frozen=True)
class Scorer(ABC):
    """A history's scores are roughly the chances of each resource being next, so that scorers can be mixed.

    A scorer is immutable, holds only what `data.packing` can store, and knows no learner.
    """

    name: ClassVar[str]
    uses_activity: ClassVar[bool] = True
    """False for a scorer that is fitted on the catalogue alone, and so can score a resource that nobody has used."""
    prior_weight: ClassVar[float]
    """Its weight in the blend until there is activity to learn one from."""

    @classmethod
    @abstractmethod
    def fit(cls, dataset: Dataset) -> Self: ...

    def terms(self, histories: Histories) -> list[Term] | None:
        """The scores as a sum of sparse terms. A scorer that has none defines `add_scores` instead."""
        return None

    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        """Add `weight` times the scores to `out`, which is histories by resources."""
        for term in self.terms(histories) or ():
            term.add_to(out, weight)

    @abstractmethod
    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        """The scores of the given resources, one row of them for each history."""

    @abstractmethod
    def updated(self, edits: Edits) -> Self:
        """The scorer for the edited catalogue, with no training."""

    def patched(self, edits: Edits) -> Self:
        """As `updated`, for a catalogue so large that a request cannot wait for all of it to be read again."""
        return self.updated(edits)

    def informed(self, news: News) -> Self:
        """The scorer after more activity, in time that follows the news. By default it waits for the next build."""
        return self

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        """What it tells the ranker besides its score. Each array broadcasts to the shape of `candidates`.

        A scorer that uses no activity must not give a number that singles out a resource, such as the length of its
        text: the ranker would learn each resource's popularity by heart, and misjudge new ones.
        """
        return {}

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        """How much each resource of one history gave to a score. Empty where the score is the same for everyone."""
        return {}

    def scores(self, histories: Histories) -> Floats:
        out = np.zeros((len(histories), histories.resource_count), np.float32)
        self.add_scores(histories, 1.0, out)
        return out


@dataclass(frozen=True)
class TableScorer(Scorer):
    """Sums the rows of a resource-by-resource table, weighted by the history."""

    recency: ClassVar[Recency] = RECENT
    table: Sparse

    def rows(self, histories: Histories) -> Sparse:
        """The weight that each history gives to each row of the table."""
        return histories.weights(self.recency)

    def terms(self, histories: Histories) -> list[Term]:
        return [Product(self.rows(histories), self.table)]

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return self.rows(histories).product_at(self.table, candidates)

    def contributions(self, history: Histories, resource: int) -> dict[int, float]:
        rows = self.rows(history)
        place, entry = self.table.entries(rows.columns)
        place, entry = place[found := self.table.columns[entry] == resource], entry[found]
        given = rows.values[place] * self.table.values[entry]
        return dict(zip(rows.columns[place].tolist(), given.tolist(), strict=True))

    def updated(self, edits: Edits) -> Self:
        size = len(edits.catalogue)
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(
            self,
            **{name: part.resized(max(size, len(part)), size) for name, part in parts.items() if type(part) is Sparse},
        )


@dataclass(frozen=True)
class StructureScorer(TableScorer):
    """A table that is read off the catalogue so cheaply that an edit simply makes it again."""

    uses_activity = False

    @classmethod
    @abstractmethod
    def from_catalogue(cls, catalogue: Catalogue) -> Self: ...

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return cls.from_catalogue(dataset.catalogue)

    def updated(self, edits: Edits) -> Self:
        return self.from_catalogue(edits.catalogue)

    def patched(self, edits: Edits) -> Self:
        return self.updated(edits) if edits.rearranged else self


def for_newcomers(histories: Histories, scores: Floats) -> list[Term]:
    """Scores that only empty histories get."""
    return [] if histories.lengths.all() else [Common(scores, histories.lengths == 0)]
