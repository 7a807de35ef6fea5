"""How each outside catalogue is asked for a person or a work, and how fast it may be."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from studypath.music.alignment.people import folded, may_be, parse_name
from studypath.readers.prose import gist

_MUSICAL = re.compile(r"composer|musician|singer|songwriter|lyricist|poet|pianist|organist|violinist|conductor|band\b")


class Subject(NamedTuple):
    name: str
    composer: str | None = None
    """None for a person."""


Request = tuple[str, dict[str, str]]
"""A path and its parameters."""


class Service(NamedTuple):
    url: str
    pause: float
    """Seconds between requests, which are made one at a time."""
    ask: Callable[[Subject], Request]
    matches: Callable[[Subject, Any], Iterator[str]]


def _quoted(text: str) -> str:
    """A string that both Lucene and SPARQL read as text."""
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)


def _is_called(subject: Subject, name: str) -> bool:
    if subject.composer:
        return gist(folded(name)) == gist(folded(subject.name))
    return parse_name(name) == parse_name(subject.name)


def _ask_musicbrainz(subject: Subject) -> Request:
    name = _quoted(subject.name)
    if subject.composer:
        return "/work", {"query": f"work:{name} AND artist:{_quoted(subject.composer)}", "fmt": "json"}
    return "/artist", {"query": f"artist:{name} OR alias:{name}", "fmt": "json"}


def _musicbrainz_matches(subject: Subject, answer: Any) -> Iterator[str]:
    kind, composer = "work" if subject.composer else "artist", parse_name(subject.composer or "")
    for found in answer[f"{kind}s"]:
        names = [found.get("title") or found["name"], *(alias["name"] for alias in found.get("aliases", ()))]
        credited = (parse_name(one["artist"]["name"]) for one in found.get("relations", ()) if "artist" in one)
        if any(_is_called(subject, name) for name in names) and (
            not composer or any(name and may_be(name, composer) for name in credited)
        ):
            yield f"https://musicbrainz.org/{kind}/{found['id']}"


def _ask_wikidata(subject: Subject) -> Request:
    options = {"action": "wbsearchentities", "language": "en", "limit": "20", "format": "json", "maxlag": "5"}
    return "", {"search": subject.name, **options}


def _wikidata_matches(subject: Subject, answer: Any) -> Iterator[str]:
    """A search gives only names and descriptions, so the description must say that it is a musician or their work."""
    composer = parse_name(subject.composer or "")
    for found in answer["search"]:
        description = folded(found.get("description", ""))
        fits = composer.family in re.findall(r"\w+", description) if composer else _MUSICAL.search(description)
        if fits and _is_called(subject, found["match"]["text"]):
            yield f"http://www.wikidata.org/entity/{found['id']}"


def _ask_dbpedia(subject: Subject) -> Request:
    kind = (
        f"?thing dbo:wikiPageWikiLink/rdfs:label {_quoted(subject.composer)}@en . "
        "FILTER NOT EXISTS { ?thing dbo:wikiPageDisambiguates ?any }"
        if subject.composer
        else "?thing a dbo:Person ."
    )
    query = (
        "PREFIX dbo: <http://dbpedia.org/ontology/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
        f"SELECT DISTINCT ?thing WHERE {{ ?page rdfs:label {_quoted(subject.name)}@en . "
        f"?page dbo:wikiPageRedirects? ?thing . {kind} }} LIMIT 10"
    )
    return "", {"query": query, "format": "application/sparql-results+json"}


def _dbpedia_matches(subject: Subject, answer: Any) -> Iterator[str]:
    found = (row["thing"]["value"] for row in answer["results"]["bindings"])
    return (address for address in found if address.startswith("http://dbpedia.org/resource/"))


SERVICES = {
    # One request a second for each address; beyond that, all are refused with 503.
    "musicbrainz": Service("https://musicbrainz.org/ws/2", 1.1, _ask_musicbrainz, _musicbrainz_matches),
    # Requests in series, giving way when the servers lag.
    "wikidata": Service("https://www.wikidata.org/w/api.php", 0.5, _ask_wikidata, _wikidata_matches),
    # Up to 100 requests a second for each address.
    "dbpedia": Service("https://dbpedia.org/sparql", 0.1, _ask_dbpedia, _dbpedia_matches),
}
