"""One node for the score, recordings and lyrics of a work."""

from collections.abc import Iterator, Mapping

from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.graph.music.joining import Rulings, doubt
from studypath.graph.music.nodes import MusicGraph
from studypath.music.alignment import VERSION_OF, WORK
from studypath.music.alignment.people import parse_name
from studypath.music.alignment.works import (
    FORMS,
    LYRICS_FORM,
    RECORDING_FORM,
    SCORE_FORM,
    SURE,
    Version,
    pairs_of_versions,
)
from studypath.music.chromagram import CHROMAGRAM
from studypath.music.findings import COMPOSED_BY, WORDS_BY
from studypath.music.lyrics import LYRICS_TRAIT
from studypath.music.lyrics.content import stanzas_in
from studypath.music.recordings import SOUND_TRAIT

_INHERITED = 0.9


def join_works(graph: MusicGraph, rulings: Rulings) -> None:
    """A file that stands alone needs no work. A work's id is made from one of its files', which never changes."""
    credits: dict[str, dict[str, str]] = {COMPOSED_BY: {}, WORDS_BY: {}}
    for fact in graph.facts:
        if fact.relation in credits:
            credits[fact.relation].setdefault(fact.source, fact.target)
    versions = sorted(_versions(graph, credits[COMPOSED_BY]), key=lambda one: (FORMS.index(one.form), one.resource))
    own = {f"{WORK}:{version.resource}": version for version in versions}
    joinable = [version for version in versions if version.resource not in rulings.parted]
    pairs = sorted(pairs_of_versions(joinable), key=lambda pair: -pair.confidence)
    pairs = [pair._replace(one=f"{WORK}:{pair.one}", other=f"{WORK}:{pair.other}") for pair in pairs]
    groups = rulings.groups(list(own), (pair[:2] for pair in pairs if pair.confidence >= SURE))
    work_of = {id: work for work, group in groups.items() for id in group}

    joined_by: dict[str, tuple[float, str]] = {}
    doubts = {}
    for pair in reversed(pairs):
        one, other = sorted((work_of[pair.one], work_of[pair.other]))
        if one != other:
            doubts[one, other] = doubt(one, other, pair.confidence, pair.reason)
        elif pair.confidence >= SURE:
            joined_by |= dict.fromkeys(pair[:2], (pair.confidence, pair.reason))
    graph.facts += doubts.values()
    in_doubt = {work for pair in doubts for work in pair}
    for work, group in groups.items():
        if len(group) > 1 or work in in_doubt or work in rulings.named:
            graph.nodes[work] = Concept(work, own[group[0]].title, kind=WORK, origin=INFERRED)
            for id in group:
                confidence, reason = joined_by.get(id, (1.0, "The work is known from this file."))
                graph.facts.append(_fact(own[id].resource, VERSION_OF, work, confidence, reason))
            graph.facts += _credits(work, [own[id].resource for id in group], credits)


def _credits(work: str, members: list[str], credits: Mapping[str, Mapping[str, str]]) -> Iterator[Fact]:
    """A recording has the composer that its score names."""
    for relation, people in credits.items():
        if person := next((people[member] for member in members if member in people), None):
            for source in (work, *(member for member in members if member not in people)):
                yield _fact(source, relation, person, _INHERITED, "A file of this work gives the credit.")


def _fact(source: str, relation: str, target: str, confidence: float, reason: str) -> Fact:
    return Fact(source, relation, target, confidence, INFERRED, (Evidence(None, "graph", reason),))


def _versions(graph: MusicGraph, composers: Mapping[str, str]) -> Iterator[Version]:
    chromagrams, lyrics = graph.trait(CHROMAGRAM), graph.trait(LYRICS_TRAIT)
    recorded = set(graph.tables.traits.filter(name=SOUND_TRAIT)["resource"])
    for resource in graph.resources:
        id = resource.id
        if id in chromagrams or id in lyrics:
            form = RECORDING_FORM if id in recorded else SCORE_FORM if id in chromagrams else LYRICS_FORM
            composer = parse_name(graph.nodes[composers[id]].name) if id in composers else None
            stanzas = stanzas_in(lyrics[id]) if id in lyrics else []
            words = " ".join(line.text for stanza in stanzas for line in stanza.lines)
            yield Version(id, form, resource.title or id, resource.file or "", composer, chromagrams.get(id), words)
