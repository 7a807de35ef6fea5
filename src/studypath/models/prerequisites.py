"""Resources that the history leads on to, through `prerequisite_of` between resources or what they teach."""

from dataclasses import dataclass
from typing import Self

from studypath.data.catalogue import Catalogue
from studypath.models.base import Edits, StructureScorer, TableScorer
from studypath.models.counts import NEIGHBOURS


@dataclass(frozen=True)
class PrerequisiteScorer(StructureScorer):
    name = "prerequisites"
    prior_weight = 0.6

    @classmethod
    def from_catalogue(cls, catalogue: Catalogue) -> Self:
        own_nodes = catalogue.node_matrix()
        offered = own_nodes + own_nodes.times(catalogue.graph.matrix("teaches")).shares()
        unlocked = offered.times(catalogue.graph.matrix("prerequisite_of"), NEIGHBOURS)
        providers = offered.transposed().shares().pruned(NEIGHBOURS)
        return cls(unlocked.times(providers, NEIGHBOURS).without_diagonal().shares(0.1))

    def patched(self, edits: Edits) -> Self:
        return TableScorer.updated(self, edits)
