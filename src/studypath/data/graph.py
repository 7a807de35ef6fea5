"""The links between resources, concepts and any other entities, as arrays over numbered nodes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, padded
from studypath.data.records import Link
from studypath.data.sparse import Sparse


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
    def index(self) -> dict[str, int]:
        return {node: number for number, node in enumerate(self.nodes)}

    def label(self, node: int) -> str:
        return self.labels[node] or self.nodes[node]

    def updated(self, nodes: Iterable[str], links: Sequence[Link], labels: Mapping[str, str]) -> "Graph":
        """A graph with more nodes and links. Nodes keep their numbers, and a known link takes the new weight."""
        index = dict(self.index)
        relations = {name: number for number, name in enumerate(self.relations)}
        for node in nodes:
            index.setdefault(node, len(index))
        added = [
            (
                index.setdefault(link.source, len(index)),
                relations.setdefault(link.relation, len(relations)),
                index.setdefault(link.target, len(index)),
            )
            for link in links
        ]
        known = np.stack([self.source, self.relation, self.target], 1)
        source, relation, target = np.concatenate([known, np.array(added, np.int32).reshape(-1, 3)]).T
        weight = np.append(self.weight, [1 if link.weight is None else link.weight for link in links])
        groups = {name: number for number, name in enumerate(self.groups, 1)}
        grouped = [groups.setdefault(link.group, len(groups) + 1) if link.group else 0 for link in links]
        group = np.append(padded(self.group, len(self.source)), grouped)
        keys = (source.astype(np.int64) * len(relations) + relation) * len(index) + target
        kept = np.sort(len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1])
        names = list(index)
        return Graph(
            names,
            self.labels + [labels.get(name) for name in names[len(self.labels) :]],
            list(relations),
            source[kept],
            relation[kept],
            target[kept],
            weight[kept].astype(np.float32),
            list(groups),
            group[kept].astype(np.int32),
            self.spare,
        )

    def with_spare(self, teaches: Sequence[Sequence[str]], labels: Mapping[str, str]) -> "Graph":
        """A graph with these sources and targets as its spare links."""
        graph = self.updated((end for pair in teaches for end in pair), (), labels)
        ends = np.array([graph.index[end] for pair in teaches for end in pair], np.int32)
        return replace(graph, spare=np.ascontiguousarray(ends.reshape(-1, 2).T))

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
        chosen = self.has("part_of")
        parts, parents = self.source[chosen], self.target[chosen]
        reached = np.ones(len(self.nodes), bool)
        reached[parts] = False
        while len(found := parts[(reached & passable)[parents] & ~reached[parts]]):
            reached[found] = True
        return reached
