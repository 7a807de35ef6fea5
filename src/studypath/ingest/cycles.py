"""Keeps a relation free of cycles while links arrive one at a time.

Every entity has a rank, and every link goes up in rank. A link that does so needs no search. Any other starts a
search from both ends, between their ranks: the searches meet in a cycle, or the side that runs out first is moved.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass
from itertools import pairwise

ACYCLIC_RELATIONS = ("prerequisite_of", "part_of")

_Neighbours = dict[str, dict[str, None]]
"""Ordered sets, so that the same input always names the same cycle."""


@dataclass
class _Search:
    neighbours: _Neighbours
    direction: int
    """1 along the links from the new link's target, -1 against them from its source."""
    goal: str
    reached_from: dict[str, str | None]
    queue: deque[str]
    work: int = 0

    def way_back(self, node: str | None) -> list[str]:
        way = []
        while node is not None:
            way.append(node)
            node = self.reached_from[node]
        return way


class AcyclicLinks:
    def __init__(self, stored: Iterable[tuple[str, str]] = ()) -> None:
        self._after: _Neighbours = {}
        self._before: _Neighbours = {}
        self._rank: dict[str, float] = {}
        for source, target in stored:
            self.add(source, target)

    def add(self, source: str, target: str) -> list[str] | None:
        """Adds the link, or returns the cycle that it would close, from `source` round to `source`."""
        if source == target:
            return [source, target]
        for node, side in ((source, -1), (target, 1)):
            if node not in self._rank:
                self._rank[node] = side * (len(self._rank) + 1.0)
                self._after[node], self._before[node] = {}, {}
        if self._rank[source] >= self._rank[target] and (cycle := self._make_room(source, target)):
            return cycle
        self._after[source][target] = self._before[target][source] = None
        return None

    def _make_room(self, source: str, target: str) -> list[str] | None:
        rank = self._rank
        forward = _Search(self._after, 1, source, {target: None}, deque([target]), len(self._after[target]))
        backward = _Search(self._before, -1, target, {source: None}, deque([source]), len(self._before[source]))
        while True:
            search, other = (forward, backward) if forward.work <= backward.work else (backward, forward)
            node, limit = search.queue.popleft(), rank[search.goal] * search.direction
            for neighbour in search.neighbours[node]:
                if neighbour not in search.reached_from and rank[neighbour] * search.direction <= limit:
                    search.reached_from[neighbour] = node
                    if neighbour in other.reached_from:
                        return [source, *forward.way_back(neighbour)[::-1], *backward.way_back(neighbour)[1:]]
                    search.queue.append(neighbour)
            if not search.queue:
                self._move_past_goal(search)
                return None
            search.work += len(search.neighbours[search.queue[0]])

    def _move_past_goal(self, search: _Search) -> None:
        """Ranks what the search reached between its goal and the nearest neighbour that it left alone."""
        rank, sign = self._rank, search.direction
        moved = sorted(search.reached_from, key=lambda node: rank[node] * sign)
        beyond = [other for node in moved for other in search.neighbours[node] if other not in search.reached_from]
        low = rank[search.goal] * sign
        high = min((rank[node] * sign for node in beyond), default=low + len(moved) + 1)
        ranks = [low + (high - low) * step / (len(moved) + 1) for step in range(1, len(moved) + 1)]
        if all(lower < higher for lower, higher in pairwise([low, *ranks, high])):
            rank.update((node, value * sign) for node, value in zip(moved, ranks, strict=True))
            return
        # The floats have run out of room here, so all ranks are spread out again.
        places = {value: float(place) for place, value in enumerate(sorted(set(rank.values())))}
        rank.update({node: places[value] for node, value in rank.items()})
        self._move_past_goal(search)


def near_cycles(links: Collection[tuple[str, str]]) -> set[str]:
    """Every node that lies on a cycle, and any between two cycles. A link with an end outside them closes none."""
    left: set[str] = set()
    for _ in range(2):
        after: dict[str, list[str]] = {}
        for source, target in links:
            after.setdefault(source, []).append(target)
        waiting = Counter(target for _, target in links)
        free = [node for node in after if node not in waiting]
        for node in free:
            for target in after.get(node, ()):
                waiting[target] -= 1
                if not waiting[target]:
                    free.append(target)
        left = {node for node, count in waiting.items() if count}
        links = [(target, source) for source, target in links if source in left]
    return left


def cycles_reached(
    sources: Iterable[str], targets: Iterable[str], links_at: Callable[[set[str], bool], list[tuple[str, str]]],
    settled: Container[str],
) -> tuple[set[str], set[str]]:  # fmt: skip
    """The nodes near any cycle through a link from a source to a target, and all the nodes whose cycles that covers.

    `links_at(nodes, up)` gives the links to the nodes, or from them. Such a cycle lies wholly above the sources and
    wholly below the targets, so the side that runs out first is enough. No such cycle passes through a `settled` node.
    """
    edge = {True: set(sources), False: set(targets)}
    seen = {up: set(nodes) for up, nodes in edge.items()}
    links: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    while True:
        up = len(seen[True]) <= len(seen[False])
        links[up] += (found := links_at(edge[up], up))
        edge[up] = {node for link in found if (node := link[not up]) not in seen[up] and node not in settled}
        seen[up] |= edge[up]
        if not edge[up]:
            return near_cycles(links[up]), seen[up]


Describe = Callable[[str, list[str]], str]


def describe(relation: str, cycle: list[str]) -> str:
    shown = cycle if len(cycle) <= 12 else [*cycle[:6], f"({len(cycle) - 9} more)", *cycle[-3:]]
    return f"{relation} would close a cycle: {' -> '.join(shown)}"
