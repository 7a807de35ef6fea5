"""From a catalogue's text and activity to its knowledge graph, and from that to what the engine trains on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from sys import intern
from typing import TYPE_CHECKING, NamedTuple, cast

from studypath.data.collector import collector_paused
from studypath.data.dataset import Dataset
from studypath.data.records import Edit, Link
from studypath.data.segments import Segment, with_text
from studypath.data.teaching_order import syllabuses_of
from studypath.data.withholding import readable
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, MENTIONS, TEACHES, Concept, Fact
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.graph.music import music_graph
from studypath.graph.music.ontology import EVERYDAY_NAMES
from studypath.graph.relations import infer_relations
from studypath.graph.stored import authored_concept
from studypath.progress import Progress, part_of

if TYPE_CHECKING:
    from studypath.data.tables import Tables

_DISCOVERED = ("concept:", "skill:")
"""How the ids of discovered concepts begin."""


class NeuralPass(NamedTuple):
    encoder: str | None
    files: Mapping[str, str]
    """Where the file of each resource lies on this machine, if that is known."""


def segments_of(tables: "Tables", dataset: Dataset) -> dict[str, list[Segment]]:
    """Only what learners may read, since concepts and their definitions are shown to them."""
    derived = dataset.catalogue.derived
    if derived.get("segments", [None])[0] is not tables.segments:
        segments: dict[str, list[Segment]] = {}
        for resource, *fields in tables.segments.iter_rows():
            segments.setdefault(resource, []).append(Segment(*fields))
        kept = {one.id: list(readable(one, segments[one.id])) for one in dataset.resources if one.id in segments}
        derived["segments"] = tables.segments, kept
    return cast(dict[str, list[Segment]], derived["segments"][1])


@collector_paused()
def infer(
    tables: "Tables",
    dataset: Dataset,
    edits: Iterable[Edit],
    progress: Progress,
    earlier: Sequence[Concept] = (),
    neural: NeuralPass | None = None,
) -> Sources:
    """The authored sources, with all that the text and the learners' sequences add to them.

    Of the concepts that an `earlier` build found, those that an edit or a link names keep their names and definition.
    """
    verdicts = Verdicts.of(edits)
    # Each id is one object, however many links name it, so that a look-up need not read and compare two texts.
    for resource in dataset.resources:
        intern(resource.id)
    kept = [authored_concept((intern(id), *rest)) for id, *rest in tables.concepts.iter_rows()]
    links = [Link(intern(row[0]), intern(row[1]), intern(row[2]), *row[3:]) for row in tables.links.iter_rows()]
    kept += _relied_on(earlier, links, verdicts)
    music = music_graph(tables, dataset.resources, verdicts)
    kept += [music.nodes[id] for id in sorted(music.nodes.keys() - {concept.id for concept in kept})]
    stated = Sources(dataset.resources, kept, links, music.facts, verdicts)
    given, known = _given(KnowledgeGraph.of(stated))
    rejected = {triple for triple, confirmed in verdicts.facts.items() if not confirmed}
    resources = dataset.resources
    if neural:
        resources = [one._replace(file=neural.files.get(one.id, one.file)) for one in resources]
    corpus = Corpus.of(resources, segments_of(tables, dataset), syllabuses_of(dataset.catalogue))

    share = 0.1 if neural else 0.6
    extraction = extract_concepts(corpus, given, progress=part_of(progress, 0, share), known=known)
    if neural:
        from studypath.graph.neural import rescore_relations, tag_concepts

        tagged = tag_concepts(corpus, extraction, part_of(progress, share, 0.6), neural.encoder)
        extraction = extract_concepts(corpus, given + tagged, known=known)
    relations = infer_relations(
        corpus, extraction, known, rejected, dataset.histories, part_of(progress, 0.6, 0.7 if neural else 1)
    )
    if neural:
        rescoring = part_of(progress, 0.7, 1)
        relations = rescore_relations(corpus, extraction, relations, known, rejected, rescoring, neural.encoder)
    # The ontology has said how its own concepts relate.
    relations = [fact for fact in relations if fact.source not in music.nodes or fact.target not in music.nodes]
    ids = {concept.id for concept in kept}
    found = [concept for concept in extraction.concepts[len(given) :] if concept.id not in ids]
    return replace(stated, concepts=kept + found, inferred=music.facts + extraction.facts + relations)


def _relied_on(earlier: Sequence[Concept], links: Sequence[Link], verdicts: Verdicts) -> list[Concept]:
    unnamed = {one.id for one in earlier}.difference(verdicts.concepts, verdicts.merged)
    unnamed.difference_update(end for link in (links if unnamed else ()) for end in (link.source, link.target))
    return [one for one in earlier if one.id not in unnamed]


def _given(graph: KnowledgeGraph) -> tuple[list[Concept], list[Fact]]:
    """The concepts to look for in the text, and the facts."""
    # Exported links give only a concept's id. It is left to be discovered again, which gives it the same one.
    given = (one for one in graph.concepts.values() if one.name != one.id or not one.id.startswith(_DISCOVERED))
    return [one for one in given if one.id not in EVERYDAY_NAMES], graph.facts


@collector_paused()
def enriched(dataset: Dataset, tables: "Tables", graph: KnowledgeGraph) -> Dataset:
    """The data set with the lectures' text, and with the whole graph in place of the authored links."""
    segments, catalogue = segments_of(tables, dataset), dataset.catalogue
    resources = [with_text(resource, segments.get(resource.id, ())) for resource in dataset.resources]
    closed = [catalogue.ids[number] for number in catalogue.closed.nonzero()[0].tolist()]
    names = {concept.id: concept.name for concept in (*graph.concepts.values(), *graph.entities.values())}
    catalogue = catalogue.updated([one for one in resources if one.id in segments], (), closed)
    catalogue = catalogue.relinked(_links(graph, tables), names)
    catalogue = catalogue.with_spare((fact[:3] for fact in graph.facts if fact.relation == TEACHES), names)
    return replace(dataset, catalogue=catalogue, resources=resources, segments=segments)


def _links(graph: KnowledgeGraph, tables: "Tables") -> list[Link]:
    """An inferred link weighs its confidence. It is used only where people have not stated that relation for the
    same source, since mixing it with their links made lists slightly worse."""
    weights = {row[:3]: row[3] for row in tables.links.drop_nulls("weight").iter_rows()}
    found = {(fact.source, fact.relation) for fact in graph.facts if fact.origin == INFERRED}
    found.difference_update((fact.source, fact.relation) for fact in graph.facts if fact.origin != INFERRED)

    def link(fact: Fact) -> Link:
        triple = fact[:3]
        weight = fact.confidence if fact.origin == INFERRED else weights.get(triple)
        return Link(*triple, weight, graph.groups.get(triple))

    return [
        link(fact)
        for fact in graph.facts
        if fact.origin != INFERRED or (fact.relation != MENTIONS and (fact.source, fact.relation) in found)
    ]
