"""Resources that share links with the history's: concepts, teachers, fields, tags, or a link between them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.sparse import Sparse, tf_idf
from studypath.models.base import Edits
from studypath.models.content import ContentScorer, no_neighbours

_OWN_VIEWS = 5
"""The commonest relations each get a view, so that the ranker can tell a shared teacher from a shared concept."""
_ONWARD_WEIGHT, _ONWARD_NODES = 0.5, 10


@dataclass(frozen=True)
class GraphScorer(ContentScorer):
    """Columns are the graph's nodes, then the tags."""

    name = "graph"
    prior_weight = 0.4

    relations: list[str]

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        catalogue = dataset.catalogue
        graph = catalogue.graph
        touching = np.isin(graph.source, catalogue.nodes) | np.isin(graph.target, catalogue.nodes)
        uses = np.bincount(graph.relation[touching], minlength=len(graph.relations))
        relations = [graph.relations[code] for code in np.argsort(-uses, kind="stable")[:_OWN_VIEWS] if uses[code]]
        nothing, totals = no_neighbours()
        return cls(nothing, totals, {}, relations)._linking(catalogue, np.arange(len(catalogue)))

    def updated(self, edits: Edits) -> Self:
        return self._linking(edits.catalogue, edits.changed) if self._outdated_by(edits) else self

    def _outdated_by(self, edits: Edits) -> bool:
        # Tags are numbered after the nodes, so a new node moves them even where no resource has changed.
        width = len(edits.catalogue.graph.nodes) + len(edits.catalogue.tagged)
        return len(edits.changed) > 0 or self.views["tags"].width != width

    def patched(self, edits: Edits) -> Self:
        scorer = super().patched(edits)
        return (
            replace(scorer, views=scorer.views | {"tags": _tags(edits.catalogue)})
            if self._outdated_by(edits)
            else scorer
        )

    def _linking(self, catalogue: Catalogue, changed: Ints) -> Self:
        graph, size = catalogue.graph, len(catalogue)
        width = len(graph.nodes) + len(catalogue.tagged)
        own_nodes = catalogue.node_matrix()

        def linked(*relations: str) -> Sparse:
            forward = graph.matrix(*relations)
            reached = own_nodes.times(forward + forward.transposed())
            # Two resources that are linked to each other share a term once each also holds itself.
            to_resources = np.unique(reached.rows[np.isin(reached.columns, catalogue.nodes)])
            itself = Sparse.from_entries(to_resources, catalogue.nodes[to_resources], 1, (size, len(graph.nodes)))
            if "part_of" not in relations:
                reached += itself
            return reached.resized(size, width)

        rest = linked(*(name for name in graph.relations if name not in self.relations))
        views = {f"by.{name}": tf_idf(linked(name)) for name in self.relations}
        views |= {"tags": _tags(catalogue), "other": tf_idf(rest)}

        direct = sum(views.values(), Sparse.from_entries([], [], 0, (size, width)))
        links = graph.matrix(*graph.relations)
        links = links.where(~np.isin(links.rows, catalogue.nodes) & ~np.isin(links.columns, catalogue.nodes))
        onward = direct.times((links + links.transposed()).shares().pruned(_ONWARD_NODES).resized(width, width))
        vectors = (direct + onward.with_values(onward.values * _ONWARD_WEIGHT)).unit_rows()
        if self.views:
            views = {name: views[name] for name in self.views}
        else:
            views = {name: view for name, view in views.items() if len(view.values) or name == "tags"}
        return self.with_vectors(views, vectors, changed)

    def shared(self, first: int, second: int) -> list[int]:
        """The columns that two resources are both directly linked to, the most telling first."""
        weights: dict[int, float] = {}
        for view in self.views.values():
            other = view.row(second)
            weights |= {column: value * other[column] for column, value in view.row(first).items() if column in other}
        return sorted(weights, key=lambda column: -weights[column])


def _tags(catalogue: Catalogue) -> Sparse:
    first, tagged = len(catalogue.graph.nodes), catalogue.tagged.values()
    rows = [resource for resources in tagged for resource in resources]
    columns = np.arange(first, first + len(tagged)).repeat(np.array([len(resources) for resources in tagged], int))
    return tf_idf(Sparse.from_entries(rows, columns, 1, (len(catalogue), first + len(tagged))))
