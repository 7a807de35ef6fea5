"""The resources as numbered columns, with their place in the graph and in their courses."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, padded
from studypath.data.collector import collector_paused
from studypath.data.graph import Graph
from studypath.data.records import Link, Resource
from studypath.data.sparse import Sparse
from studypath.data.stored_lists import extended, index_of


def _empty(dtype: type) -> Callable[[], Any]:
    return lambda: np.zeros(0, dtype)


_WORKED_OUT = {
    "kind_codes": "kinds", "_kind_names": "kinds", "courses": "kinds", "level_codes": "levels", "tagged": "tags",
}  # fmt: skip
"""Cached properties, each with the one column that it depends on."""


@dataclass(frozen=True)
class Catalogue:
    """Resources keep their numbers for the life of a model; later ones are added at the end. Unknown is NaN."""

    ids: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    titles: list[str | None] = field(default_factory=list)
    urls: list[str | None] = field(default_factory=list)
    levels: list[str | None] = field(default_factory=list)
    tags: list[list[str]] = field(default_factory=list)
    duration: Floats = field(default_factory=_empty(float))
    position: Floats = field(default_factory=_empty(float))
    opens: Floats = field(default_factory=_empty(float))
    closes: Floats = field(default_factory=_empty(float))
    visible: Flags = field(default_factory=_empty(bool))
    wording: Ints = field(default_factory=_empty(np.int64))
    """A checksum of each resource's text and tags, which tells an edit that matters to scorers."""
    closed: Flags = field(default_factory=_empty(bool))
    """Courses with a list of learners: their parts are for members only."""
    graph: Graph = field(default_factory=Graph)
    nodes: Ints = field(default_factory=_empty(np.int32))
    """Each resource's node in the graph."""
    wholes: Sparse = field(default_factory=lambda: Sparse.one_per_row(np.zeros(0, int), 0, 0))
    """For each resource, all that it is part of at any depth, and its share of their study time."""
    parts: Sparse = field(default_factory=lambda: Sparse.one_per_row(np.zeros(0, int), 0, 0))
    """The same, from each whole to its parts."""
    full_marks: Floats = field(default_factory=_empty(float))
    """The top of the scale on which each resource's answers are scored. Later resources have no entry."""
    logging_depth: int = 2
    """The most that the platform's events show: 0 for enrolments, 1 for views, 2 for study. See `study.py`."""
    derived: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """For what several scorers would each work out from it. It is neither stored nor copied."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return index_of(self.ids)

    @cached_property
    def kind_codes(self) -> Ints:
        return _codes(self.kinds)

    @cached_property
    def _kind_names(self) -> list[str]:
        return list(dict.fromkeys(self.kinds))

    @cached_property
    def level_codes(self) -> Ints:
        return _codes([level and level.casefold() for level in self.levels])

    @cached_property
    def tagged(self) -> dict[str, list[int]]:
        """The resources under each case-folded tag."""
        tagged: dict[str, list[int]] = {}
        for number, tags in enumerate(self.tags):
            for tag in tags:
                tagged.setdefault(tag.casefold(), []).append(number)
        return tagged

    @cached_property
    def courses(self) -> Flags:
        return self.of_kinds(["course"])

    @cached_property
    def containers(self) -> Flags:
        """Courses, and whatever else has parts."""
        return self.courses | (self.parts.lengths > 0)

    def of_kinds(self, kinds: Iterable[str]) -> Flags:
        chosen = set(kinds)
        return np.array([False, *(kind in chosen for kind in self._kind_names)])[self.kind_codes]

    def numbers(self, ids: Iterable[str]) -> Ints:
        """The numbers of those ids that the catalogue knows."""
        return np.array([self.index[resource] for resource in ids if resource in self.index], np.int32)

    def name(self, resource: int) -> str:
        return self.titles[resource] or self.ids[resource]

    def node_matrix(self) -> Sparse:
        """Resources by nodes, with a 1 at each resource's own node."""
        return Sparse.one_per_row(self.nodes, 1, len(self.graph.nodes))

    def reachable(self, passable: Flags) -> Flags:
        """The resources that stand alone or lie, by some route, only inside passable ones."""
        nodes = np.ones(len(self.graph.nodes), bool)
        nodes[self.nodes] = passable
        return self.graph.reachable(nodes)[self.nodes]

    def with_spare(self, triples: Iterable[tuple[str, str, str]], labels: Mapping[str, str]) -> "Catalogue":
        """The catalogue in which mastery also reads what these facts say is taught, though no other scorer does."""
        teaches = [(source, target) for source, relation, target in triples if relation == "teaches"]
        return replace(self, graph=self.graph.with_spare(teaches, labels))

    @collector_paused()
    def updated(
        self,
        resources: Sequence[Resource],
        links: Sequence[Link] = (),
        closed: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
    ) -> "Catalogue":
        """The catalogue with these resources and links added or replaced, and exactly these courses closed.

        What they leave alone is shared with this one.
        """
        ids = [resource.id for resource in resources]
        (index, places), graph = extended(self.index, ids), self.graph.updated(ids, links, labels or {})
        numbers, grown = places.tolist(), index is not self.index

        def listed(old: list[Any], values: list[Any]) -> list[Any]:
            if not grown and values == [old[number] for number in numbers]:
                return old
            column = old + [None] * (len(index) - len(old))
            for number, value in zip(numbers, values, strict=True):
                column[number] = value
            return column

        def arrayed(old: Any, values: Iterable[Any]) -> Any:
            column = padded(old, len(index))
            column[numbers] = np.array(list(values), old.dtype)
            return old if np.array_equal(column, old, equal_nan=True) else column

        closed_flags = np.zeros(len(index), bool)
        closed_flags[[index[course] for course in closed if course in index]] = True
        if not resources and not links and np.array_equal(closed_flags, self.closed):
            return self
        catalogue = replace(
            self,
            ids=list(index) if grown else self.ids,
            kinds=listed(self.kinds, [r.kind for r in resources]),
            titles=listed(self.titles, [r.title for r in resources]),
            urls=listed(self.urls, [r.url for r in resources]),
            levels=listed(self.levels, [r.level for r in resources]),
            tags=listed(self.tags, [list(r.tags or ()) for r in resources]),
            duration=arrayed(self.duration, map(_study_time, resources)),
            position=arrayed(self.position, (r.position for r in resources)),
            opens=arrayed(self.opens, (r.opens for r in resources)),
            closes=arrayed(self.closes, (r.closes for r in resources)),
            visible=arrayed(self.visible, (r.visible for r in resources)),
            wording=arrayed(self.wording, map(_wording, resources)),
            closed=closed_flags,
            graph=graph,
            nodes=arrayed(self.nodes, (graph.index[id] for id in ids)),
        )
        retimed = catalogue.duration is not self.duration or catalogue.visible is not self.visible
        if retimed or any(link.relation == "part_of" for link in links):
            catalogue = catalogue._with_wholes()
        for name, column in _WORKED_OUT.items():
            if name in vars(self) and getattr(catalogue, column) is getattr(self, column):
                vars(catalogue)[name] = vars(self)[name]
        vars(catalogue)["index"] = index
        return catalogue

    def relinked(self, links: Sequence[Link], labels: Mapping[str, str]) -> "Catalogue":
        """The catalogue with these links in place of its own."""
        graph = Graph().updated(self.ids, links, labels)
        return replace(self, graph=graph, nodes=np.arange(len(self), dtype=np.int32))._with_wholes()

    def _with_wholes(self) -> "Catalogue":
        wholes = _wholes(self)
        return replace(self, wholes=wholes, parts=wholes.transposed())


def _codes(values: Sequence[str | None]) -> Ints:
    """A number for each distinct value, in order of first appearance; 0 stands for None."""
    codes = {value: code for code, value in enumerate(dict.fromkeys([None, *values]))}
    return np.fromiter(map(codes.__getitem__, values), np.int32, len(values))


def _wording(resource: Resource) -> int:
    texts = resource.title, resource.description, resource.requirements, *(resource.tags or ())
    return zlib.crc32("\0".join(text or "" for text in texts).encode())


def _study_time(resource: Resource) -> float | None:
    """A clip takes only as long as its own part of the file."""
    return resource.duration if resource.end is None else resource.end - (resource.start or 0)


def _wholes(catalogue: Catalogue) -> Sparse:
    parents = catalogue.graph.matrix("part_of").with_values(1)
    own_nodes = catalogue.node_matrix()
    above = own_nodes.times(parents)
    while len((further := (above + above.times(parents)).with_values(1)).columns) > len(above.columns):
        above = further
    wholes = above.times(own_nodes.transposed()).without_diagonal()

    # Only visible leaves take time. One of unknown length counts as a typical one.
    known = catalogue.duration > 0
    time = np.where(known, catalogue.duration, np.median(catalogue.duration[known]) if known.any() else 1)
    time[wholes.columns] = 0
    time[~(catalogue.visible & catalogue.reachable(catalogue.visible))] = 0
    wholes = wholes.with_values(time[wholes.rows])
    return wholes.with_values(wholes.values / np.maximum(wholes.column_sums(), 1e-9)[wholes.columns])
