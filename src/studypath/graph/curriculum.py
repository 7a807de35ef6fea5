"""The knowledge graph as a curriculum over one catalogue."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.collector import collector_paused
from studypath.data.curriculum import Curriculum, Ties
from studypath.data.segments import TITLE
from studypath.data.stored_lists import index_of
from studypath.graph.facts import AUTHORED, BROADER_THAN, INFERRED, PREREQUISITE_OF, TEACHES, Fact
from studypath.graph.knowledge import KnowledgeGraph

_NOWHERE = np.nan, 0


class Numbering(NamedTuple):
    concepts: Mapping[str, int]
    resources: Mapping[str, int]

    def nodes(self, ids: Sequence[str], concepts: bool = True, resources: bool = True) -> Ints:
        """-1 for what is neither. An id of both is the resource's."""

        def places(index: Mapping[str, int]) -> Ints:
            return np.fromiter(map(index.get, ids, repeat(-1)), np.int32, len(ids))

        nodes = places(self.concepts) if concepts else np.full(len(ids), -1, np.int32)
        return (
            np.where((found := places(self.resources)) < 0, nodes, len(self.concepts) + found) if resources else nodes
        )


class Tied(NamedTuple):
    """A graph's facts as a curriculum holds them."""

    teaches: Ties
    prerequisites: Ties
    broader: Ties
    clips: Floats
    sequenced: Ints
    bars: Ints | None


@collector_paused()
def curriculum_of(graph: KnowledgeGraph, catalogue: Catalogue) -> Curriculum:
    ids, concepts = list(graph.concepts), graph.concepts.values()
    return Curriculum(
        ids,
        [concept.name for concept in concepts],
        [list(concept.aliases) for concept in concepts],
        np.array([concept.kind == "skill" for concept in concepts], bool),
        len(catalogue),
        *tied(graph, Numbering(index_of(ids), catalogue.index)),
    )


def tied(graph: KnowledgeGraph, numbering: Numbering) -> Tied:
    groups: dict[str | None, int] = {None: -1}

    def ties(relation: str) -> tuple[Ties, list[Fact]]:
        facts = [fact for fact in graph.facts if fact.relation == relation]
        source = numbering.nodes([fact.source for fact in facts], relation != TEACHES, relation != BROADER_THAN)
        target = numbering.nodes([fact.target for fact in facts], True, relation == PREREQUISITE_OF)
        kept = np.flatnonzero((source >= 0) & (target >= 0))
        facts = [facts[place] for place in kept.tolist()]
        named = (graph.groups.get(fact.triple) for fact in facts) if graph.groups else repeat(None, len(facts))
        start, page = np.array(list(map(_place, facts)), float).reshape(-1, 2).T
        return Ties(
            source[kept],
            target[kept],
            np.array([fact.confidence for fact in facts], np.float32),
            np.array([fact.origin == INFERRED for fact in facts], bool),
            np.array([groups.setdefault(name, len(groups) - 1) for name in named], np.int32),
            start.astype(np.float32),
            page.astype(np.int32),
        ), facts

    (teaches, taught), (prerequisites, needed) = ties(TEACHES), ties(PREREQUISITE_OF)
    stated = prerequisites.where(np.array([fact.origin == AUTHORED for fact in needed], bool))
    sequenced = np.flatnonzero(np.bincount(np.append(stated.source, stated.target))).astype(np.int32)
    return Tied(teaches, prerequisites, ties(BROADER_THAN)[0], _clips(graph, taught), sequenced, _bars(taught))


def _clips(graph: KnowledgeGraph, teaches: list[Fact]) -> Floats:
    """A section runs from a heading that names the concept to the first heading after all of the concept's evidence.

    A mention in speech marks no boundary, so a recording without headings is never cut.
    """
    headings: dict[str, set[float]] = {}
    spans: dict[int, tuple[float, float]] = {}
    for row, fact in enumerate(teaches):
        timed = [
            (one.start, one.modality) for one in fact.evidence if one.resource == fact.source and one.start is not None
        ]
        if own := [start for start, modality in timed if modality == TITLE]:
            headings.setdefault(fact.source, set()).update(own)
            spans[row] = min(own), max(timed)[0]
    clips = np.full((len(teaches), 2), np.nan, np.float32)
    for row, (first, last) in spans.items():
        resource = graph.resources[teaches[row].source]
        starts = headings[resource.id]
        end = min((start for start in starts if start > last), default=resource.end or resource.duration)
        if len(starts) > 1 and end and end > first:
            clips[row] = first, end
    return clips


def _bars(teaches: Iterable[Fact]) -> Ints | None:
    bars = [next((one.bar for one in fact.evidence if one.resource == fact.source and one.bar), 0) for fact in teaches]
    return np.array(bars, np.int32) if any(bars) else None


def _place(fact: Fact) -> tuple[float, int]:
    """The second and page of the first evidence that lies in the fact's source."""
    for evidence in fact.evidence:
        if evidence.resource == fact.source and (evidence.start is not None or evidence.page):
            return np.nan if evidence.start is None else evidence.start, evidence.page or 0
    return _NOWHERE
