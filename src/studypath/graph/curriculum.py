"""The knowledge graph as a curriculum over one catalogue."""

from collections.abc import Iterator

import numpy as np

from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum, Ties
from studypath.graph.facts import BROADER_THAN, INFERRED, PREREQUISITE_OF, TEACHES, Fact
from studypath.graph.knowledge import KnowledgeGraph

_TYPES = np.int32, np.int32, np.float32, bool, np.int32, np.float32, np.int32


def curriculum_of(graph: KnowledgeGraph, catalogue: Catalogue) -> Curriculum:
    concepts = list(graph.concepts.values())
    as_concept = {concept.id: number for number, concept in enumerate(concepts)}
    as_resource = {id: len(concepts) + number for number, id in enumerate(catalogue.ids)}
    either = as_concept | as_resource
    groups: dict[str | None, int] = {None: -1}

    def rows(relation: str, sources: dict[str, int], targets: dict[str, int]) -> Iterator[tuple[float, ...]]:
        for fact in graph.facts:
            if fact.relation == relation and fact.source in sources and fact.target in targets:
                group = groups.setdefault(graph.groups.get(fact.triple), len(groups) - 1)
                ends = sources[fact.source], targets[fact.target]
                yield *ends, fact.confidence, fact.origin == INFERRED, group, *_place(fact)

    def ties(relation: str, sources: dict[str, int], targets: dict[str, int]) -> Ties:
        table = np.array(list(rows(relation, sources, targets)), float).reshape(-1, len(_TYPES))
        return Ties(*(column.astype(kind) for column, kind in zip(table.T, _TYPES, strict=True)))

    return Curriculum(
        list(as_concept),
        [concept.name for concept in concepts],
        [list(concept.aliases) for concept in concepts],
        np.array([concept.kind == "skill" for concept in concepts], bool),
        len(catalogue),
        ties(TEACHES, as_resource, as_concept),
        ties(PREREQUISITE_OF, either, either),
        ties(BROADER_THAN, as_concept, as_concept),
    )


def _place(fact: Fact) -> tuple[float, int]:
    """The second and page of the first evidence that lies in the fact's source."""
    for evidence in fact.evidence:
        if evidence.resource == fact.source and (evidence.start is not None or evidence.page):
            return np.nan if evidence.start is None else evidence.start, evidence.page or 0
    return np.nan, 0
