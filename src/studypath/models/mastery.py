"""The shared part of scorers that compare what a learner has mastered with what resources need and teach."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.data.terms import Term, of_some_rows
from studypath.learner.coverage import DIRECT, Coverage
from studypath.learner.distance import Distances, ResourceGraphs, distances
from studypath.learner.memory import MASTERED, Memory, remembered
from studypath.models.base import Edits, Scorer

Push = tuple[Ints, Floats]
"""Resources, and what is added to the score of each. A resource may occur more than once."""

_HALF_LIFE = 5
"""A wish counts half as much after this many further steps."""


@dataclass(frozen=True)
class MasteryScorer(Scorer):
    """It answers to statements, which training never sees. So its scores keep their size, and it has no prior."""

    uses_activity = False
    prior_weight = 0.0

    packed_coverage: dict[str, Any]
    packed_graphs: dict[str, Any]
    teachers: Sparse
    """Nodes by resources: those that cover a concept, and how; for a resource, itself."""
    inside: Sparse
    """From each whole to its parts."""
    stated: Sparse | None = None
    """Resources by nodes: what each one and its parts teach for certain, which leaves out all that is inferred."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        return cls.from_catalogue(dataset.catalogue)

    @classmethod
    def from_catalogue(cls, catalogue: Catalogue) -> Self:
        shared = catalogue.derived
        return cls(*(shared.get(__name__) or shared.setdefault(__name__, _tables(catalogue))))

    def updated(self, edits: Edits) -> Self:
        return self.from_catalogue(edits.catalogue)

    def patched(self, edits: Edits) -> Self:
        """New resources teach and need nothing yet."""
        catalogue = edits.catalogue
        size, nodes = len(catalogue), len(catalogue.graph.nodes)
        if (size, nodes) == (len(self.inside), len(self.teachers)):
            return self
        return replace(
            self,
            packed_coverage=self.coverage.resized(catalogue.nodes, nodes)._asdict(),
            packed_graphs=self.graphs.resized(size, nodes)._asdict(),
            teachers=self.teachers.resized(nodes, size),
            inside=catalogue.parts,
            stated=self.stated and self.stated.resized(size, nodes),
        )

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(**self.packed_coverage)

    @cached_property
    def graphs(self) -> ResourceGraphs:
        return ResourceGraphs(**self.packed_graphs)

    def memory(self, histories: Histories) -> Memory:
        """As of each history's latest step or statement, so that a list does not depend on the clock."""
        return histories.derived(self.coverage.nodes, lambda: remembered(self.coverage, histories))

    def distances(self, histories: Histories, candidates: Ints) -> Distances:
        return distances(self.graphs, self.coverage, self.memory(histories), candidates)

    @abstractmethod
    def pushes(self, history: Histories) -> list[Push]:
        """What the statements of one history do to the scores."""

    def terms(self, histories: Histories) -> list[Term]:
        return of_some_rows(self._pushed(histories), (len(histories), histories.resource_count))

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        out = np.zeros(candidates.shape, np.float32)
        for row, (resources, values) in self._pushed(histories).items():
            place = resources.searchsorted(candidates[row]) % len(resources)
            out[row] = values[place] * (resources[place] == candidates[row])
        return out

    def mastered(self, history: Histories) -> Flags:
        """For each node."""
        levels = self.memory(history).levels
        return np.bincount(levels.columns[levels.values >= MASTERED], minlength=levels.width) > 0

    def teaching(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Places in `nodes`, and the resources that teach them. What a course alone teaches, all its parts do."""
        place, entry = self.teachers.entries(nodes)
        resources, direct = self.teachers.columns[entry], self.teachers.values[entry] == DIRECT
        whole, entry = self.inside.entries(resources[direct])
        return np.append(place, place[direct][whole]), np.append(resources, self.inside.columns[entry])

    def towards(self, nodes: Ints, strength: Floats) -> Push:
        """The teachers of the nodes. Those of a node that many teach get less each."""
        place, resources = self.teaching(nodes)
        counts = np.maximum(np.bincount(place, minlength=len(nodes)), 1)
        return resources, (strength / np.sqrt(counts))[place]

    def _pushed(self, histories: Histories) -> dict[int, Push]:
        def summed() -> dict[int, Push]:
            found = {}
            for row in histories.statements:
                alone = histories if len(histories) == 1 else histories.take(slice(row, row + 1))
                if pushes := [push for push in self.pushes(alone) if len(push[0])]:
                    resources, values = map(np.concatenate, zip(*pushes, strict=True))
                    resources, place = np.unique(resources, return_inverse=True)
                    found[row] = resources, np.bincount(place, values).astype(np.float32)
            return found

        return histories.derived(self, summed)


def _tables(catalogue: Catalogue) -> tuple[dict[str, Any], dict[str, Any], Sparse, Sparse, Sparse]:
    coverage = Coverage.of_catalogue(catalogue)
    graphs = ResourceGraphs.of(catalogue, coverage)
    covered = coverage.covers.take(coverage.nodes)
    teachers = covered.where(coverage.resources[covered.columns] < 0) + catalogue.node_matrix().with_values(DIRECT)
    return coverage._asdict(), graphs._asdict(), teachers.transposed(), catalogue.parts, _stated(catalogue, coverage)


def _stated(catalogue: Catalogue, coverage: Coverage) -> Sparse:
    graph = catalogue.graph
    certain = graph.has("teaches") & (graph.weight >= 1) & (coverage.resources[graph.source] >= 0)
    shape = len(catalogue), len(graph.nodes)
    own = Sparse.from_entries(coverage.resources[graph.source[certain]], graph.target[certain], 1, shape)
    return (own + catalogue.parts.with_values(1).times(own)).with_values(1)


def by_columns(table: Sparse) -> Sparse:
    """The transpose, made without SciPy."""
    return Sparse.of_rows(table.columns, table.rows, table.values, (table.width, len(table)))


def last_words(history: Histories, *stances: str) -> dict[str, tuple[Ints, Floats]]:
    """For each of two opposite stances, the nodes on which it is the last word, and how fresh each word is.

    A stance that is nowhere the last word is left out.
    """
    latest = {said.node: said for said in history.statements[0] if said.stance in stances and said.node >= 0}
    if not latest:
        return {}
    nodes, moments = np.array(list(latest), np.int32), np.array([said.time for said in latest.values()])
    times = np.sort(np.nan_to_num(history.steps.time[history.positions[1]], nan=-np.inf))
    fresh = 0.5 ** ((len(times) - times.searchsorted(moments, "right")) / _HALF_LIFE)
    chosen = {stance: np.array([said.stance == stance for said in latest.values()], bool) for stance in stances}
    return {stance: (nodes[own], fresh[own]) for stance, own in chosen.items() if own.any()}
