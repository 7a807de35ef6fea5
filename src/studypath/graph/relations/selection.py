"""From scored pairs to a graph that a teacher can read: no cycles, no shortcuts and few links to each concept."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

from studypath.graph.facts import KEPT
from studypath.graph.relations.matrices import affordable
from studypath.ingest.cycles import AcyclicLinks

Pair = tuple[str, str]

_CONSIDERED = 12
_REMEMBERED = 300
"""Only this many of a concept's nearest ancestors are looked at for shortcuts, which keeps the work linear."""
NEAR_MISS = 0.25
MOST_NEAR_MISSES = 200


class Scored(NamedTuple):
    source: str
    target: str
    confidence: float


def hierarchy(
    scored: Iterable[Scored], known: Sequence[Pair], refused: Collection[Pair], most: int | None
) -> list[Scored]:
    """The links to keep, then the best near misses.

    A target keeps `most` sources, known ones included, and none that another leads to. `None` keeps them all.
    """
    barred = {*known, *refused, *(pair[::-1] for pair in known)}
    if not (ranked := [link for link in _ranked(scored) if link[:2] not in barred]):
        return []
    graph, offered = AcyclicLinks(), defaultdict[str, list[Scored]](list)
    given = [pair for pair in known if graph.add(*pair) is None]
    for link in ranked:
        room = most is None or len(offered[link.target]) < _CONSIDERED
        if link.confidence >= KEPT and room and graph.add(link.source, link.target) is None:
            offered[link.target].append(link)
    above: dict[str, tuple[str, ...]] = {}
    if most is None:
        kept = [link for links in offered.values() for link in links]
    else:
        kept = _direct(offered, given, most, above)

    misses: list[Scored] = []
    settled = {link.target for link in kept} | {target for _, target in known}
    # A concept with no link at all gains most from a review.
    for link in sorted((link for link in ranked if link.confidence < KEPT), key=lambda link: link.target in settled):
        if len(misses) == MOST_NEAR_MISSES:
            break
        if link.source not in above.get(link.target, ()) and graph.add(link.source, link.target) is None:
            misses.append(link)
    return _ranked(kept) + _ranked(misses)


def neighbours(scored: Iterable[Scored], barred: Collection[Pair], most: int) -> list[Scored]:
    """The same for a relation with no direction: each concept keeps `most`."""
    links, degree = [], Counter[str]()
    for link in _ranked(scored):
        ends = link.source, link.target
        if ends not in barred and ends[::-1] not in barred and all(degree[end] < most for end in ends):
            degree.update(ends)
            links.append(link)
    return links[: sum(link.confidence >= KEPT for link in links) + MOST_NEAR_MISSES // 4]


def _ranked(scored: Iterable[Scored]) -> list[Scored]:
    """Best first, and each pair once."""
    best: dict[Pair, Scored] = {}
    for link in sorted((link for link in scored if link.confidence >= NEAR_MISS), key=lambda link: -link.confidence):
        best.setdefault((link.source, link.target), link)
    return list(best.values())


def _direct(
    offered: dict[str, list[Scored]], known: Sequence[Pair], most: int, above: dict[str, tuple[str, ...]]
) -> list[Scored]:
    """Settles each target after all its sources, and fills `above` with its ancestors."""
    given = defaultdict[str, list[str]](list)
    for source, target in known:
        given[target].append(source)
    sources = {target: given[target] + [link.source for link in offered[target]] for target in [*given, *offered]}
    kept, remembered = [], affordable(len(sources), _REMEMBERED)
    for target in TopologicalSorter(sources).static_order():
        chosen: list[Scored] = []
        for link in offered[target]:
            if not any(link.source in above[source] for source in given[target] + [other.source for other in chosen]):
                rest = [other for other in chosen if other.source not in above[link.source]]
                if len(given[target]) + len(rest) < most:
                    chosen = [*rest, link]
        parents = given[target] + [link.source for link in chosen]
        ancestors = dict.fromkeys(parents)
        for parent in parents:
            if len(ancestors) < remembered:
                ancestors |= dict.fromkeys(above[parent])
        above[target] = tuple(ancestors)[:remembered]
        kept += chosen
    return kept
