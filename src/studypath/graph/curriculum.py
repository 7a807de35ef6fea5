"""The knowledge graph as a curriculum over one catalogue."""

from collections.abc import Iterator

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum, Ties
from studypath.data.segments import TITLE
from studypath.graph.facts import AUTHORED, BROADER_THAN, INFERRED, PREREQUISITE_OF, TEACHES, Fact
from studypath.graph.knowledge import KnowledgeGraph

_TYPES = np.int32, np.int32, np.float32, bool, np.int32, np.float32, np.int32


def curriculum_of(graph: KnowledgeGraph, catalogue: Catalogue) -> Curriculum:
    concepts = list(graph.concepts.values())
    as_concept = {concept.id: number for number, concept in enumerate(concepts)}
    as_resource = {id: len(concepts) + number for number, id in enumerate(catalogue.ids)}
    either = as_concept | as_resource
    groups: dict[str | None, int] = {None: -1}

    def facts(relation: str, sources: dict[str, int], targets: dict[str, int]) -> Iterator[Fact]:
        return (f for f in graph.facts if f.relation == relation and f.source in sources and f.target in targets)

    def rows(relation: str, sources: dict[str, int], targets: dict[str, int]) -> Iterator[tuple[float, ...]]:
        for fact in facts(relation, sources, targets):
            group = groups.setdefault(graph.groups.get(fact.triple), len(groups) - 1)
            ends = sources[fact.source], targets[fact.target]
            yield *ends, fact.confidence, fact.origin == INFERRED, group, *_place(fact)

    def ties(relation: str, sources: dict[str, int], targets: dict[str, int]) -> Ties:
        table = np.array(list(rows(relation, sources, targets)), float).reshape(-1, len(_TYPES))
        return Ties(*(column.astype(kind) for column, kind in zip(table.T, _TYPES, strict=True)))

    stated = (fact for fact in facts(PREREQUISITE_OF, either, either) if fact.origin == AUTHORED)
    return Curriculum(
        list(as_concept),
        [concept.name for concept in concepts],
        [list(concept.aliases) for concept in concepts],
        np.array([concept.kind == "skill" for concept in concepts], bool),
        len(catalogue),
        ties(TEACHES, as_resource, as_concept),
        ties(PREREQUISITE_OF, either, either),
        ties(BROADER_THAN, as_concept, as_concept),
        _clips(graph, list(facts(TEACHES, as_resource, as_concept))),
        np.unique(np.array([either[end] for fact in stated for end in (fact.source, fact.target)], np.int32)),
        _bars(facts(TEACHES, as_resource, as_concept)),
    )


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


def _bars(teaches: Iterator[Fact]) -> Ints | None:
    bars = [next((one.bar for one in fact.evidence if one.resource == fact.source and one.bar), 0) for fact in teaches]
    return np.array(bars, np.int32) if any(bars) else None


def _place(fact: Fact) -> tuple[float, int]:
    """The second and page of the first evidence that lies in the fact's source."""
    for evidence in fact.evidence:
        if evidence.resource == fact.source and (evidence.start is not None or evidence.page):
            return np.nan if evidence.start is None else evidence.start, evidence.page or 0
    return np.nan, 0
