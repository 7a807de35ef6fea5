"""Links people and works to MusicBrainz, Wikidata and DBpedia. Nothing else in the product contacts them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl

from studypath.errors import StudypathError
from studypath.graph import stored
from studypath.graph.knowledge import KnowledgeGraph
from studypath.music.alignment import EXACT_MATCH, VERSION_OF
from studypath.music.alignment.client import Client
from studypath.music.alignment.people import parse_name
from studypath.music.alignment.services import SERVICES, Service, Subject
from studypath.music.findings import COMPOSED_BY, PERSON
from studypath.progress import Progress, silent
from studypath.store import Store

_CONTACT = re.compile(r"[!-~]+@[!-~]+\.[!-~]+|https?://[!-~]+")


@dataclass(frozen=True)
class Answer:
    id: str
    name: str
    service: str
    addresses: list[str]
    """One is a match. Of several, none is stored."""


@dataclass
class LinkReport:
    answers: list[Answer] = field(default_factory=list)
    requests: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Why each service that failed was given up. What it had answered is kept."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def link_outside(
    store: Store,
    contact: str,
    services: Sequence[str] = (),
    mirrors: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> LinkReport:
    """Sends names and titles to the `services`, by default all, and stores each sure match as an `exact_match` link.

    The services ask for a `contact`, an e-mail or web address. `mirrors` gives a service another URL.
    """
    if not _CONTACT.fullmatch(contact):
        raise StudypathError("The services ask who is calling. Give an e-mail or web address as the contact.")
    chosen = _services(services, mirrors or {})
    if not (subjects := _subjects(stored.current(store))):
        raise StudypathError("The graph has no people or works to link. Ingest music and run `studypath build` first.")
    report = LinkReport()
    for number, (name, service) in enumerate(chosen.items()):
        client = Client(service, contact, store.folder / "cache" / "outside")
        try:
            for done, (id, subject) in enumerate(subjects.items()):
                progress(f"Asking {name}", (number + done / len(subjects)) / len(chosen))
                report.answers.append(Answer(id, subject.name, name, client.addresses(subject)))
        except StudypathError as error:
            report.failures[name] = str(error)
        report.requests += client.requests
    if links := [(one.id, EXACT_MATCH, *one.addresses) for one in report.answers if len(one.addresses) == 1]:
        with store.writing() as writer:
            writer.add("links", pl.DataFrame(links, ["source", "relation", "target"], orient="row"))
    return report


def _services(names: Sequence[str], mirrors: Mapping[str, str]) -> dict[str, Service]:
    if unknown := [name for name in (*names, *mirrors) if name not in SERVICES]:
        raise StudypathError(f"There is no service {unknown[0]!r}. Choose from {', '.join(SERVICES)}.")
    if faulty := [url for url in mirrors.values() if not re.fullmatch(r"https?://[!-~]+", url)]:
        raise StudypathError(f"A mirror is an http or https address, and {faulty[0]!r} is not one.")
    # Naming only a mirror must not send anything to the public services.
    chosen = names or list(mirrors) or list(SERVICES)
    return {name: SERVICES[name]._replace(url=mirrors.get(name, SERVICES[name].url).rstrip("/")) for name in chosen}


def _subjects(graph: KnowledgeGraph) -> dict[str, Subject]:
    """A family name alone, or a title without a composer, could be anyone's."""
    subjects = {
        id: Subject(one.name)
        for id, one in graph.entities.items()
        if one.kind == PERSON and (name := parse_name(one.name)) and (name.given or not name.family.isascii())
    }
    within_works = {fact.source for fact in graph.facts if fact.relation == VERSION_OF}
    for fact in graph.facts:
        if fact.relation == COMPOSED_BY and fact.target in graph.entities and fact.source not in within_works:
            subjects.setdefault(fact.source, Subject(graph.name(fact.source), graph.name(fact.target)))
    return subjects
