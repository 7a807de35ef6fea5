"""The links between resources, concepts and any other entities, as arrays over numbered nodes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, padded
from studypath.data.records import Link
from studypath.data.sparse import Sparse
from studypath.data.stored_lists import extended, index_of


def _no_ints() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Graph:
    nodes: list[str] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)
    """What people call each node, where that is not its id."""
    relations: list[str] = field(default_factory=list)
    source: Ints = field(default_factory=_no_ints)
    relation: Ints = field(default_factory=_no_ints)
    target: Ints = field(default_factory=_no_ints)
    weight: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    groups: list[str] = field(default_factory=list)
    group: Ints = field(default_factory=_no_ints)
    """For each link, 0 or one more than its place in `groups`. Models of earlier releases have no entries."""
    spare: Ints = field(default_factory=lambda: np.zeros((2, 0), np.int32))
    """The sources and targets of `teaches` links that only mastery reads. They are too weak a signal for other
    scorers, but a learner may still name their concepts."""

    @cached_property
    def index(self) -> Mapping[str, int]:
        return index_of(self.nodes)

    @cached_property
    def part_links(self) -> tuple[Ints, Ints]:
        """The part and the whole of each `part_of` link."""
        chosen = self.has("part_of")
        return self.source[chosen], self.target[chosen]

    def label(self, node: int) -> str:
        return self.labels[node] or self.nodes[node]

    def updated(self, nodes: Iterable[str], links: Sequence[Link], labels: Mapping[str, str]) -> "Graph":
        """A graph with more nodes and links. Nodes keep their numbers, and a known link takes the new weight."""
        index, numbers = extended(self.index, [*nodes, *(end for link in links for end in (link.source, link.target))])
        if index is self.index and not links:
            return self
        graph = self._linked(links, numbers[-2 * len(links) :]) if links else self
        return graph._indexed(index, labels)

    def _indexed(self, index: Mapping[str, int], labels: Mapping[str, str]) -> "Graph":
        """With the further nodes of an index that goes on from its own."""
        graph = self
        if len(index) > len(self.nodes):
            new = list(islice(index, len(self.nodes), None))
            graph = replace(self, nodes=self.nodes + new, labels=self.labels + list(map(labels.get, new)))
        vars(graph)["index"] = index
        return graph

    def _linked(self, links: Sequence[Link], ends: Ints) -> "Graph":
        relations, relation = extended(index_of(self.relations), [link.relation for link in links])
        groups, group = extended(index_of(["", *self.groups]), [link.group or "" for link in links])
        weight = np.array([1 if link.weight is None else link.weight for link in links], np.float32)
        new = ends[::2], relation, ends[1::2], weight, group
        old = self.source, self.relation, self.target, self.weight, padded(self.group, len(self.source))
        size = max(len(self.nodes), int(ends.max()) + 1)

        def keys(source: Ints, relation: Ints, target: Ints) -> Ints:
            return (source.astype(np.int64) * len(relations) + relation) * size + target

        distinct, from_end = np.unique(keys(*new[:3])[::-1], return_index=True)
        latest = np.sort(len(links) - 1 - from_end)
        replaced = np.isin(self.source, new[0], kind="table")
        replaced[replaced] = np.isin(keys(*(column[replaced] for column in old[:3])), distinct)
        names = "source", "relation", "target", "weight", "group"
        columns: dict[str, Any] = {
            name: np.append(before[~replaced], added[latest])
            for name, before, added in zip(names, old, new, strict=True)
        }
        return replace(self, relations=list(relations), groups=list(groups)[1:], **columns)

    def with_spare(self, teaches: Sequence[Sequence[str]], labels: Mapping[str, str]) -> "Graph":
        """A graph with these sources and targets as its spare links."""
        index, ends = extended(self.index, list(chain.from_iterable(teaches)))
        return replace(self, spare=np.ascontiguousarray(ends.reshape(-1, 2).T))._indexed(index, labels)

    def has(self, *relations: str) -> Flags:
        """Which links are of one of these relations."""
        return np.array([name in relations for name in self.relations], bool)[self.relation]

    def matrix(self, *relations: str) -> Sparse:
        """The weights of these relations' links, from source to target. Weights of zero or less count as no link."""
        chosen = self.has(*relations) & (self.weight > 0)
        size = len(self.nodes)
        return Sparse.from_entries(self.source[chosen], self.target[chosen], self.weight[chosen], (size, size))

    def reachable(self, passable: Flags) -> Flags:
        """The nodes that are top-level, or can be reached from the top through `part_of` over passable parents."""
        parts, parents = self.part_links
        reached = np.ones(len(self.nodes), bool)
        reached[parts] = False
        while len(found := parts[(reached & passable)[parents] & ~reached[parts]]):
            reached[found] = True
        return reached
