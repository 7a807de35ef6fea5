"""The small graphs of learners and resources, cut out of the catalogue's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import RECENT, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.models.neural.gemrec.settings import Settings

OWN, HELD, KNOWN, TAKEN = range(4)
"""A node's role: a resource in its own graph, a concept there, a learner's concept, their latest resource. Earlier
resources have the roles that follow."""


class Subgraphs(NamedTuple):
    nodes: Ints
    """Graphs by places, with -1 where a place is empty."""
    roles: Ints
    mastery: Floats
    links: Floats

    def take(self, rows: Ints) -> "Subgraphs":
        return Subgraphs._make(part[rows] for part in self)


def edit_distances(ours: Subgraphs, theirs: Subgraphs) -> Floats:
    """Exact, pair by pair. Nodes have identities, so it is the count of nodes and links that only one graph has."""
    same = ((ours.nodes[:, :, None] == theirs.nodes[:, None]) & (ours.nodes[..., None] >= 0)).astype(np.float32)
    our_links, their_links = ours.links > 0, theirs.links > 0
    shared = same.sum((1, 2)) + (same.mT @ our_links @ same * their_links).sum((1, 2)) / 2
    nodes = (ours.nodes >= 0).sum(1) + (theirs.nodes >= 0).sum(1)
    return nodes + (our_links.sum((1, 2)) + their_links.sum((1, 2))) / 2 - 2 * shared


@dataclass(frozen=True)
class Atlas:
    """Its nodes are the resources, and then the entities that some resource's graph holds."""

    members: Sparse
    """Resources by nodes: the concepts, wholes and other entities of each one's graph."""
    links: Sparse
    """Nodes by nodes, both ways."""
    ordered: bool
    """False for clicks, whose order means nothing."""

    @classmethod
    def of(cls, catalogue: Catalogue, concepts: int, ordered: bool) -> tuple[Self, Ints]:
        """With the number that each node has in the catalogue's graph."""
        graph, size = catalogue.graph, len(catalogue.graph.nodes)
        members = _telling_neighbours(catalogue)
        members = members.pruned(concepts) if concepts else members.where(np.zeros(len(members.columns), bool))
        used = np.concatenate([catalogue.nodes, np.setdiff1d(members.columns, catalogue.nodes)])
        held = Sparse.from_entries(catalogue.nodes[members.rows], members.columns, 1, (size, size))
        links = (graph.matrix(*graph.relations) + held).without_diagonal().scipy()[used][:, used]
        both_ways = Sparse.from_scipy(links + links.T).with_values(1)
        return cls(Sparse.from_scipy(members.with_values(1).scipy()[:, used]), both_ways, ordered), used

    def of_resources(self, resources: Ints, settings: Settings) -> Subgraphs:
        held, _ = _padded(self.members.take(resources), settings.concepts)
        nodes = np.column_stack([resources, held])
        roles = np.broadcast_to([OWN] + [HELD] * settings.concepts, nodes.shape)
        return Subgraphs(nodes, roles, np.ones(nodes.shape, np.float32), self._structure(nodes))

    def of_learners(self, histories: Histories, settings: Settings, without: Ints | None = None) -> Subgraphs:
        """`without` names for each history a resource to leave out of it."""
        taken = histories.weights(RECENT if self.ordered else WHOLE)
        if without is not None:
            taken = taken.where(taken.columns != without[taken.rows])
        # Scaled only now, so that the weights do not betray that a resource was left out.
        taken = taken.unit_rows()
        latest, strength = _padded(taken, settings.resources)
        known, mastery = _padded(taken.times(self.members, max(settings.concepts, 1)), settings.concepts)
        known[(known[:, :, None] == latest[:, None]).any(2)] = -1
        nodes = np.hstack([latest, known])
        lags = np.arange(settings.resources) * (in_order := self.ordered and settings.order)
        roles = np.broadcast_to([*(TAKEN + lags), *[KNOWN] * settings.concepts], nodes.shape)
        links = self._structure(nodes)
        if in_order:
            links[:, lags[:-1], lags[1:]] += (followed := (latest[:, 1:] >= 0) / 2)
            links[:, lags[1:], lags[:-1]] += followed
        return Subgraphs(nodes, roles, np.hstack([strength, np.tanh(mastery)]), links)

    def _structure(self, nodes: Ints) -> Floats:
        """A link of the catalogue weighs a half. The learner's own order gives the other half."""
        links = np.zeros((*nodes.shape, nodes.shape[1]), np.float32)
        graph, one, other = np.nonzero(np.triu((nodes[:, :, None] >= 0) & (nodes[:, None] >= 0), 1))
        if len(graph):
            links[graph, one, other] = self._lookup[nodes[graph, one], nodes[graph, other]] / 2
        return links + links.mT

    @cached_property
    def _lookup(self) -> Any:
        return self.links.scipy().sorted_indices()


def _telling_neighbours(catalogue: Catalogue) -> Sparse:
    """Resources by nodes. Each relation gets an equal share, most of it for what a few resources have in common."""
    graph, own = catalogue.graph, catalogue.node_matrix()
    total = Sparse.from_entries([], [], 0, (len(catalogue), len(graph.nodes)))
    for relation in graph.relations:
        links = graph.matrix(relation)
        # A whole stands for what its parts teach, and not for the parts.
        found = own.times(links if relation == "part_of" else links + links.transposed())
        if relation == "teaches":
            found += catalogue.parts.with_values(1).times(found)
        holders = np.bincount(found.columns, minlength=found.width)[found.columns]
        total += found.with_values(found.values * np.where(holders > 1, 1 / np.log(1 + holders), 0.05)).shares()
    return total.where(total.columns != catalogue.nodes[total.rows])


def _padded(matrix: Sparse, width: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's first entries."""
    columns, values = np.full((len(matrix), width), -1), np.zeros((len(matrix), width), np.float32)
    rows = matrix.rows
    place = np.arange(len(rows)) - matrix.starts[rows]
    kept = place < width
    columns[rows[kept], place[kept]], values[rows[kept], place[kept]] = matrix.columns[kept], matrix.values[kept]
    return columns, values
