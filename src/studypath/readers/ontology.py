"""SKOS vocabularies and other ontologies, in Turtle or RDF/XML, as concepts, links and resources."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import polars as pl

from studypath.data.tables import SCHEMAS
from studypath.data.vocabulary import canonical_kind, canonical_relation
from studypath.errors import StudypathError
from studypath.readers.base import InputFile, NotATable, Reading, Remarks, Skipped
from studypath.readers.failures import reading
from studypath.readers.platforms.base import batch_of
from studypath.readers.safe_xml import MAX_DEPTH, is_too_deep

MAX_BYTES = 1_000_000_000
MAX_TRIPLE_TERMS = 1000
"""They are not read, and the parser recurses into them with no limit of its own."""

_SUFFIXES = {".ttl", ".rdf", ".owl", ".skos", ".nt"}
_RELATIVE = "relative://ontology/"
_OWN_IDS = "urn:studypath:id:"
_XML = re.compile(rb"\W*<(\?xml|!--|!DOCTYPE|rdf:RDF)")
# OWL files abbreviate their namespaces with entities, so short and plain ones must pass.
_RISKY_ENTITY = re.compile(rb"""<!ENTITY(?!\s+[\w.-]+\s+("[^"&<]{0,200}"|'[^'&<]{0,200}')\s*>)""")

_CONCEPT_TYPES = {"Concept", "Class", "DefinedTerm"}
_RESOURCE_TYPES = {"Course", "LearningResource"}
_GROUPINGS = {"ConceptScheme", "Collection", "OrderedCollection", "Ontology", "Statement"}
_FORWARD = {
    "broader_than": ("narrower", "narrowerTransitive"),
    "prerequisite_of": ("isRequiredBy",),
    "exact_match": ("exactMatch",),
}
_BACKWARD = {
    "broader_than": ("broader", "broaderTransitive", "subClassOf"),
    "prerequisite_of": ("requires", "hasPrerequisite", "prerequisite", "competencyRequired", "coursePrerequisites"),
    "part_of": ("hasPart",),
}
_RELATIONS = {
    term: (relation, backward)
    for backward, table in ((False, _FORWARD), (True, _BACKWARD))
    for relation, terms in table.items()
    for term in terms
}


class Term(NamedTuple):
    id: str
    name: str | None
    description: str | None
    aliases: list[str]
    kind: str


@dataclass
class Ontology:
    terms: list[Term] = field(default_factory=list)
    resources: list[dict[str, Any]] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)


def is_ontology(file: InputFile) -> bool:
    suffix = PurePath(file.name).suffix.lower()
    if suffix != ".xml":
        return suffix in _SUFFIXES
    with reading(file.name), file.path.open("rb") as content:
        return b"<rdf:RDF" in content.read(16_384)


def read_ontology(file: InputFile) -> Iterator[Reading | Skipped]:
    with reading(file.name):
        if file.path.stat().st_size > MAX_BYTES:
            raise StudypathError(f"{file.name} is over the limit of {MAX_BYTES // 10**6:,} MB for an ontology.")
        ontology = parse_ontology(file.path.read_bytes(), file.name)
    if not ontology.terms and not ontology.resources and file.named:
        raise NotATable(f"{file.name} is RDF, but has no skos:Concept, owl:Class or schema:LearningResource.")
    if not ontology.terms and not ontology.resources:
        yield Skipped(file.name, "RDF with no concepts")
    tables = {
        "resources": ontology.resources,
        "concepts": [term._asdict() for term in ontology.terms if term.kind in ("concept", "skill")],
        "links": [dict(zip(SCHEMAS["links"], (*link, None, None), strict=True)) for link in ontology.links],
    }
    for table, rows in tables.items():
        if rows:
            # A column that the file never fills must leave stored values alone.
            used = {name for row in rows for name, value in row.items() if value not in (None, [])}
            filled = {name: kind for name, kind in SCHEMAS[table].items() if name in used}
            batch = batch_of(table, pl.DataFrame(rows, filled))
            yield Reading(f"{file.name} [{table}]", table, iter([batch]), Remarks())


def parse_ontology(content: bytes, name: str) -> Ontology:
    """Terms are known by their local names, since every vocabulary has its own word for a prerequisite."""
    texts, ends = _statements(content, name)
    ontology, nodes, groupings = Ontology(), set(), set()
    for id in dict.fromkeys([*ends, *texts]):
        types, said = {_local(end) for term, end in ends.get(id, ()) if term == "type"}, texts.get(id, {})
        labels = _texts(said, "prefLabel", "label", "name", "title")
        description = next(iter(_texts(said, "definition", "description", "comment", "scopeNote")), None)
        title = labels[0] if labels else None
        if types & _GROUPINGS:
            groupings.add(id)
        elif types & _RESOURCE_TYPES or "learningResourceType" in said:
            kind = canonical_kind(
                [*_texts(said, "learningResourceType"), "course" if "Course" in types else "resource"][0]
            )
            url = next(iter(_texts(said, "url")), None)
            row = {"id": id, "kind": kind, "title": title, "description": description, "url": url}
            ontology.resources.append(row | _access(said))
            nodes.add(id)
        elif types & _CONCEPT_TYPES or "prefLabel" in said:
            aliases = [
                text for text in dict.fromkeys(labels + _texts(said, "altLabel", "hiddenLabel")) if text != title
            ]
            kind = [*_texts(said, "kind"), "concept"][0]
            ontology.terms.append(Term(id, title or _local(id).replace("_", " "), description, aliases, kind))
            nodes.add(id)
    links = (_link(id, term, end) for id, pairs in ends.items() if id in nodes for term, end in pairs if term != "type")
    ontology.links = [link for link in dict.fromkeys(links) if link[0] != link[2] and groupings.isdisjoint(link[::2])]
    return ontology


_Texts = dict[str, list[tuple[str, str]]]


def _statements(content: bytes, name: str) -> tuple[dict[str, _Texts], dict[str, list[tuple[str, str]]]]:
    """For each subject, its texts with their languages by term; and each term with the node that it leads to."""
    from pyoxigraph import Literal, NamedNode, RdfFormat, parse

    is_xml = _XML.match(content)
    if is_xml and _RISKY_ENTITY.search(content):
        raise StudypathError(f"{name} declares an external, nested or long XML entity. Save it as Turtle.")
    if is_xml and is_too_deep(content):
        raise StudypathError(f"{name} nests XML elements more than {MAX_DEPTH} deep.")
    if content.count(b"<<(") > MAX_TRIPLE_TERMS:
        raise StudypathError(f"{name} has more than {MAX_TRIPLE_TERMS:,} triple terms. Save it without them.")
    texts: dict[str, _Texts] = defaultdict(lambda: defaultdict(list))
    ends: dict[str, list[tuple[str, str]]] = defaultdict(list)
    form = RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
    try:
        for quad in parse(content.removeprefix(b"\xef\xbb\xbf"), form, base_iri=_RELATIVE):
            subject, term, value = quad.subject, _local(quad.predicate.value), quad.object
            if isinstance(subject, NamedNode) and isinstance(value, Literal):
                texts[_id(subject.value)][term].append((value.language or "", value.value))
            elif isinstance(subject, NamedNode) and isinstance(value, NamedNode) and term == "url":
                texts[_id(subject.value)][term].append(("", value.value))
            elif isinstance(subject, NamedNode) and isinstance(value, NamedNode):
                ends[_id(subject.value)].append((term, _id(value.value)))
    except (SyntaxError, ValueError) as error:
        raise StudypathError(f"{name} is not valid {form.name}: {error.args[0]!s:.300}") from error
    return texts, ends


def _texts(said: _Texts, *terms: str) -> list[str]:
    """Within each term, those in English or in no language come first."""
    ordered = (sorted(said.get(term, ()), key=lambda pair: pair[0][:2] not in ("", "en")) for term in terms)
    return list(filter(None, (" ".join(text.replace("\0", "").split()) for pairs in ordered for _, text in pairs)))


def _access(said: _Texts) -> dict[str, Any]:
    """An export names no members, so what only they may see arrives hidden."""
    hidden = "true" in _texts(said, "hidden", "members_only")
    return {"visible": False if hidden else None, "opens": _moment(said, "opens"), "closes": _moment(said, "closes")}


def _moment(said: _Texts, term: str) -> float | None:
    """In seconds since 1970. Another vocabulary may mean something else by the term."""
    with suppress(IndexError, ValueError):
        return seconds if math.isfinite(seconds := float(_texts(said, term)[0])) else None
    return None


def _link(source: str, term: str, target: str) -> tuple[str, str, str]:
    relation, backward = _RELATIONS.get(term) or (canonical_relation(term), False)
    return (target, relation, source) if backward else (source, relation, target)


def _id(iri: str) -> str:
    if iri.startswith(_OWN_IDS):
        return unquote(iri.removeprefix(_OWN_IDS)).replace("\0", "") or iri
    return iri.removeprefix(_RELATIVE).removeprefix("#") or iri


def _local(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("/#"))[-1]).replace("\0", "")
