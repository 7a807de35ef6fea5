"""Against a server of the test's own on the loopback address. The real services are never contacted."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pyoxigraph
import pytest

from studypath import StudypathError, Workspace
from studypath.graph.music.outside import link_outside
from studypath.music.alignment import client
from tests.music.tunes import ODE, written

CONTACT, TITLE, SCHUBERT = "teacher@example.org", 'The "Trout" Song', "Franz Schubert"
DBPEDIA = f"""
@prefix dbo: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Schubert a dbo:Person ; rdfs:label "{SCHUBERT}"@en .
:Forelle rdfs:label {json.dumps(TITLE)}@en ; dbo:wikiPageWikiLink :Schubert ."""


def answer(path, query):
    if path == "/dbpedia":
        store = pyoxigraph.Store()
        store.load(DBPEDIA, pyoxigraph.RdfFormat.TURTLE)
        return json.loads(store.query(query["query"][0]).serialize(format=pyoxigraph.QueryResultsFormat.JSON))
    if path == "/wikidata":
        found = [
            ("Q1", SCHUBERT, "Austrian composer"),
            ("Q2", SCHUBERT, "footballer"),
            ("Q3", TITLE, "song by Schubert"),
        ]
        return {"search": [{"id": id, "match": {"text": name}, "description": text} for id, name, text in found]}
    works = [{"id": name[0], "title": TITLE, "relations": [{"artist": {"name": name}}]} for name in (SCHUBERT, "Liszt")]
    return {"artists": [{"id": "a", "name": SCHUBERT}, {"id": "b", "name": SCHUBERT}], "works": works}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.agents.append(self.headers["User-Agent"])
        planned = self.server.planned.pop(0) if self.server.planned else None
        status, body = planned or (200, json.dumps(answer(url.path, parse_qs(url.query))))
        self.send_response(status)
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.agents, server.planned, server.waits = [], [], []
        monkeypatch.setattr(client.time, "sleep", server.waits.append)
        monkeypatch.setattr(client.time, "monotonic", lambda: 0)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def school(tmp_path):
    with Workspace(tmp_path / "school") as school:
        school.ingest(written(tmp_path / "trout.musicxml", ODE, title=TITLE, composer=SCHUBERT))
        school.build()
        yield school


def link(school, server, *services, contact=CONTACT):
    mirrors = {name: f"http://127.0.0.1:{server.server_port}/{name}" for name in services}
    return link_outside(school._store, contact, services, mirrors)


def test_single_matches_are_stored_and_answers_cached(school, server):
    services = "musicbrainz", "wikidata", "dbpedia"
    assert (link(school, server, *services).requests, link(school, server, *services).requests) == (6, 0)
    school.build()
    assert {fact.triple[::2] for fact in school.graph().facts if fact.relation == "exact_match"} == {
        ("trout.musicxml", "https://musicbrainz.org/work/F"),
        ("person:franz-schubert", "http://www.wikidata.org/entity/Q1"),
        ("trout.musicxml", "http://www.wikidata.org/entity/Q3"),
        ("person:franz-schubert", "http://dbpedia.org/resource/Schubert"),
        ("trout.musicxml", "http://dbpedia.org/resource/Forelle"),
    }
    assert len(server.agents) == 6
    assert all(agent.startswith("studypath/") and CONTACT in agent for agent in server.agents)


@pytest.mark.parametrize("busy", [(503, ""), (429, ""), (200, '{"error": {"code": "maxlag"}}')])
def test_it_waits_between_requests_and_as_long_as_it_is_told(school, server, busy):
    server.planned.append(busy)
    assert not link(school, server, "musicbrainz").failures
    assert server.waits == [0, 7, 1.1]


@pytest.mark.parametrize(("fault", "cause"), [((503, ""), "busy"), ((403, ""), "403"), ((200, "<html>"), "form")])
def test_a_failing_service_is_given_up_and_not_cached(school, server, fault, cause):
    server.planned += [fault] * 4
    assert cause in link(school, server, "wikidata").failures["wikidata"]
    server.planned.clear()
    assert link(school, server, "wikidata").requests == 2


def test_bad_requests_send_nothing(school, server):
    with pytest.raises(StudypathError, match="who is calling"):
        link(school, server, "wikidata", contact="me")
    with pytest.raises(StudypathError, match="no service"):
        link(school, server, "wikidata", "discogs")
    assert not server.agents
