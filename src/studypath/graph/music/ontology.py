"""The music-education ontology that comes with the product."""

from importlib.resources import files

from studypath.graph.facts import INFERRED, PREREQUISITE_OF, Concept, Evidence, Fact
from studypath.graph.music.nodes import MusicGraph
from studypath.ingest.lectures.names import slug
from studypath.music.findings import FINDINGS
from studypath.music.keys import MAJOR, MINOR

EVERYDAY_NAMES = ("music:a-major", "music:a-minor")
"""Concepts that are not looked for in text, where they would turn up in "a minor change"."""

_STATED = 0.95, INFERRED, (Evidence(None, "ontology", "The music ontology states it."),)
_SCALES = {MAJOR: "music:major-scale", MINOR: "music:minor-scale"}


def add_ontology(graph: MusicGraph) -> None:
    if FINDINGS not in graph.tables.traits["name"]:
        return
    from studypath.readers.ontology import parse_ontology

    ontology = parse_ontology((files(__package__) / "ontology.ttl").read_bytes(), "The music ontology")
    for id, name, description, aliases, kind in ontology.terms:
        graph.nodes[id] = Concept(id, name or id, tuple(aliases), kind, description, origin=INFERRED)
    graph.facts += [Fact(*link, *_STATED) for link in ontology.links]


def key_concept(graph: MusicGraph, name: str) -> str:
    """The id of a key such as `F-sharp minor`. Only the keys of a workspace's pieces are added."""
    id = f"music:{slug(name)}"
    if id not in graph.nodes:
        signs = (name.replace("-sharp", sharp).replace("-flat", flat) for sharp, flat in ("#b", "♯♭"))
        graph.nodes[id] = Concept(id, name, tuple(alias for alias in signs if alias != name), origin=INFERRED)
        graph.facts.append(Fact(_SCALES.get(name.split()[-1], "music:modes"), PREREQUISITE_OF, id, *_STATED))
        if name.endswith(MAJOR) and name != "C major":
            graph.facts.append(Fact("music:key-signature", PREREQUISITE_OF, id, *_STATED))
    return id


def defer_to_tables(graph: MusicGraph) -> None:
    """A concept that the user has listed takes the place of ours of the same name."""
    listed = {name.casefold(): id for id, name in graph.tables.concepts.select("id", "name").drop_nulls().iter_rows()}
    ours = (node for node in graph.nodes.values() if node.id.startswith("music:"))
    same = {node.id: listed[node.name.casefold()] for node in ours if node.name.casefold() in listed}
    for id in same:
        del graph.nodes[id]
    graph.facts = [
        fact._replace(source=same.get(fact.source, fact.source), target=same.get(fact.target, fact.target))
        for fact in graph.facts
    ]
