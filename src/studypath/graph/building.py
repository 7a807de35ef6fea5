"""From a catalogue's text and activity to its knowledge graph, and from that to what the engine trains on."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.data.records import Edit, Link
from studypath.data.segments import Segment, with_text
from studypath.data.teaching_order import syllabuses_of
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, MENTIONS, Concept
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.graph.relations import infer_relations
from studypath.graph.stored import authored_concept
from studypath.progress import Progress, part_of

if TYPE_CHECKING:
    from studypath.data.tables import Tables


def segments_of(tables: "Tables") -> dict[str, list[Segment]]:
    segments: dict[str, list[Segment]] = {}
    for resource, *fields in tables.segments.iter_rows():
        segments.setdefault(resource, []).append(Segment(*fields))
    return segments


def infer(tables: "Tables", dataset: Dataset, edits: Iterable[Edit], neural: bool, progress: Progress) -> Sources:
    """The authored sources, with all that the text and the learners' sequences add to them."""
    verdicts = Verdicts.of(edits)
    authored = [authored_concept(row) for row in tables.concepts.iter_rows()]
    stated = Sources(dataset.resources, authored, list(map(Link._make, tables.links.iter_rows())), [], verdicts)
    known = KnowledgeGraph.of(stated)
    given = list(known.concepts.values())
    rejected = {triple for triple, confirmed in verdicts.facts.items() if not confirmed}
    corpus = Corpus.of(dataset.resources, segments_of(tables), syllabuses_of(dataset.catalogue))

    share = 0.1 if neural else 0.6
    extraction = extract_concepts(corpus, given, progress=part_of(progress, 0, share))
    if neural:
        from studypath.graph.neural import rescore_relations, tag_concepts

        tagged = tag_concepts(corpus, extraction, part_of(progress, share, 0.6))
        extraction = extract_concepts(corpus, given + tagged)
    relations = infer_relations(
        corpus, extraction, known.facts, rejected, dataset.histories, part_of(progress, 0.6, 0.7 if neural else 1)
    )
    if neural:
        relations = rescore_relations(corpus, extraction, relations, known.facts, rejected, part_of(progress, 0.7, 1))
    found: list[Concept] = extraction.concepts[len(given) :]
    return replace(stated, concepts=authored + found, inferred=extraction.facts + relations)


def enriched(dataset: Dataset, tables: "Tables", graph: KnowledgeGraph) -> Dataset:
    """The data set with the lectures' text, and with the whole graph in place of the authored links."""
    segments = segments_of(tables)
    resources = [with_text(resource, segments.get(resource.id, ())) for resource in dataset.resources]
    closed = [id for id, closed in zip(dataset.catalogue.ids, dataset.catalogue.closed, strict=True) if closed]
    names = {concept.id: concept.name for concept in graph.concepts.values()}
    catalogue = Catalogue().updated(resources, _links(graph, tables), closed, names)
    return replace(dataset, catalogue=catalogue, resources=resources)


def _links(graph: KnowledgeGraph, tables: "Tables") -> list[Link]:
    """An inferred link weighs its confidence. It is used only where people have not stated that relation for the
    same source, since mixing it with their links made lists slightly worse."""
    weights = {row[:3]: row[3] for row in tables.links.drop_nulls("weight").iter_rows()}
    stated = {(fact.source, fact.relation) for fact in graph.facts if fact.origin != INFERRED}
    return [
        Link(*fact.triple, fact.confidence if fact.origin == INFERRED else weights.get(fact.triple))
        for fact in graph.facts
        if fact.origin != INFERRED or (fact.relation != MENTIONS and (fact.source, fact.relation) not in stated)
    ]
