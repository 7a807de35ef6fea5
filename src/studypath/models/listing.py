"""What the catalogue lists next. Exports often follow the teaching order without saying so."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import LATEST, WHOLE, Histories
from studypath.data.records import UNLISTED_KIND
from studypath.data.sparse import Sparse
from studypath.models.base import StructureScorer
from studypath.models.syllabus import following


@dataclass(frozen=True)
class ListingScorer(StructureScorer):
    name = "listing"
    # The order may be merely alphabetical, so it counts only where learners are seen to follow it.
    prior_weight = 0.0
    recency = LATEST

    around: Sparse
    """The resources within a few places on either side."""
    listed: Floats
    """Each resource's place in the listing. Resources that only events name are in order of first use, which
    would tell the ranker about held-out steps, so they are all placed at zero."""

    @classmethod
    def from_catalogue(cls, catalogue: Catalogue) -> Self:
        listed = np.flatnonzero(~catalogue.of_kinds([UNLISTED_KIND]))
        places = np.zeros(len(catalogue), np.float32)
        places[listed] = np.arange(len(listed))
        ahead = following([listed.tolist()], len(catalogue))
        return cls(ahead.shares(), (ahead + ahead.transposed()).with_values(1), places)

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {
            "offset": self.listed[candidates] - self.listed[histories.last, None],
            "whole": histories.weights(WHOLE).product_at(self.table, candidates),
        }
