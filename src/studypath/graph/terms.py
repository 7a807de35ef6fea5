"""The graph's RDF vocabulary. It imports nothing heavy, since each SPARQL worker loads it."""

from studypath.graph.facts import BROADER_THAN, MENTIONS, RELATED_TO, TEACHES
from studypath.music.alignment import EXACT_MATCH

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "https://schema.org/",
    "sp": "urn:studypath:term:",
    "id": "urn:studypath:id:",
}
_STANDARD_TERMS = {
    TEACHES: "schema:teaches",
    MENTIONS: "schema:mentions",
    "part_of": "schema:isPartOf",
    RELATED_TO: "skos:related",
    EXACT_MATCH: "skos:exactMatch",
    # In SKOS, "A narrower B" says that B is the narrower one.
    BROADER_THAN: "skos:narrower",
}

INVERSES = {
    "schema:teaches": "sp:taught_by",
    "schema:isPartOf": "schema:hasPart",
    "skos:related": "skos:related",
    "skos:narrower": "skos:broader",
    "sp:prerequisite_of": "sp:requires",
}
TRANSITIVE = {
    "sp:before": "sp:prerequisite_of",
    "sp:after": "sp:requires",
    "skos:broaderTransitive": "skos:broader",
    "skos:narrowerTransitive": "skos:narrower",
    "sp:within": "schema:isPartOf",
    "sp:contains": "schema:hasPart",
}
"""Each is one or more steps of the other."""


def predicate_of(relation: str) -> str:
    return _STANDARD_TERMS.get(relation, f"sp:{relation}")


def iri_of(name: str) -> str:
    prefix, _, rest = name.partition(":")
    return PREFIXES[prefix] + rest
