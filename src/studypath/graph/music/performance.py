"""What is known of one recording, score or lyrics file, with the words of its work placed in its time."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from studypath.errors import StudypathError
from studypath.graph.knowledge import KnowledgeGraph
from studypath.music.alignment import VERSION_OF
from studypath.music.alignment.timing import carried, follow
from studypath.music.chromagram import CHROMAGRAM, unpacked
from studypath.music.lyrics import LYRICS_TRAIT
from studypath.music.lyrics.content import stanzas_in
from studypath.music.lyrics.stanzas import Stanza
from studypath.music.recordings import SOUND_TRAIT
from studypath.store import Store


@dataclass(frozen=True)
class Performance:
    resource: str
    title: str
    versions: list[str]
    """The other files of its work."""
    sound: dict[str, Any] | None
    lyrics: dict[str, Any] | None
    """`source`, `language`, `themes`, `emotion`, `summary`, and `stanzas`, each with a `role` and `lines`."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def performance_of(store: Store, graph: KnowledgeGraph, name: str) -> Performance:
    id = graph.find(name, resource=True)
    traits = store.traits(id) if id in graph.resources else {}
    if CHROMAGRAM not in traits and LYRICS_TRAIT not in traits:
        raise StudypathError(f"{name!r} is not a recording of music, a score or lyrics.")
    links = [fact for fact in graph.facts if fact.relation == VERSION_OF]
    works = {fact.target for fact in links if fact.source == id}
    others = sorted({fact.source for fact in links if fact.target in works} - {id})
    versions = {other: store.traits(other) for other in others}
    options = [
        (_placed(traits, theirs), source, theirs[LYRICS_TRAIT])
        for source, theirs in {id: traits, **versions}.items()
        if LYRICS_TRAIT in theirs
    ]
    lyrics = None
    if options:
        # Times that someone has written down come before those found by alignment, and both before none.
        stanzas, source, trait = max(
            options, key=lambda one: (_is_timed(one[0]), CHROMAGRAM not in versions.get(one[1], {}))
        )
        shown = [{"role": one.role, "lines": [line._asdict() for line in one.lines]} for one in stanzas]
        lyrics = trait | {"source": source, "stanzas": shown}
    return Performance(id, graph.name(id), list(versions), traits.get(SOUND_TRAIT), lyrics)


def _placed(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[Stanza]:
    """Their lyrics, with our times where those can be told."""
    stanzas = stanzas_in(theirs[LYRICS_TRAIT])
    if ours is theirs or (SOUND_TRAIT in ours and CHROMAGRAM not in theirs):
        return stanzas
    if CHROMAGRAM in ours and CHROMAGRAM in theirs and _is_timed(stanzas):
        course = follow(unpacked(ours[CHROMAGRAM]), unpacked(theirs[CHROMAGRAM]))
        if course.follows and (timed := carried(stanzas, course)):
            return timed
    if CHROMAGRAM not in ours and SOUND_TRAIT not in theirs:
        return stanzas
    return [one._replace(lines=[line._replace(start=None, end=None) for line in one.lines]) for one in stanzas]


def _is_timed(stanzas: Sequence[Stanza]) -> bool:
    return stanzas[0].lines[0].start is not None
