"""Composers and styles that tags and links state."""

from collections.abc import Iterator

from studypath.graph.facts import INFERRED, Evidence, Fact
from studypath.graph.music.nodes import MusicGraph
from studypath.music.findings import COMPOSED_BY, FINDINGS, PERSON
from studypath.music.styles import IN_STYLE, STYLE

_RELATIONS = {
    **dict.fromkeys(("composer", "has_composer", COMPOSED_BY), (COMPOSED_BY, PERSON)),
    **dict.fromkeys(("style", "genre", "has_style", "has_genre", IN_STYLE), (IN_STYLE, STYLE)),
}
_STYLES = frozenset({
    "medieval", "renaissance", "baroque", "classical", "romantic", "impressionist", "modern", "contemporary",
    "folk", "jazz", "blues", "ragtime", "swing", "rock", "pop", "country", "gospel", "hymn", "latin",
    "electronic", "巴洛克", "古典", "浪漫", "民歌", "爵士", "摇滚", "流行",
})  # fmt: skip


def add_labels(graph: MusicGraph) -> None:
    for resource, word, name, source in _stated(graph):
        if word in _RELATIONS and any(map(str.isalnum, name)):
            relation, kind = _RELATIONS[word]
            evidence = Evidence(resource, "table", f"A {source} gives its {kind if kind == STYLE else 'composer'}.")
            graph.facts.append(Fact(resource, relation, graph.entity(kind, name.strip()), 1.0, INFERRED, (evidence,)))


def _stated(graph: MusicGraph) -> Iterator[tuple[str, str, str, str]]:
    musical = set(graph.tables.traits.filter(name=FINDINGS)["resource"])
    for resource in (resource for resource in graph.resources if resource.id in musical):
        for tag in resource.tags:
            word, _, name = (STYLE, "", tag) if tag.casefold() in _STYLES else tag.partition(":")
            yield resource.id, word.strip().casefold(), name, "tag"
    names = dict(graph.tables.concepts.select("id", "name").drop_nulls().iter_rows())
    links = graph.tables.links.select("source", "relation", "target")
    for source, relation, target in links.filter(links["relation"].is_in(list(_RELATIONS))).iter_rows():
        if source in musical:
            name = names.get(target) or target.removeprefix(f"{_RELATIONS[relation][1]}:")
            yield source, relation, name.replace("_", " "), "link"
