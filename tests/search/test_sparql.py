import socket
import sys

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from studypath.errors import StudypathError
from studypath.graph.rdf import term
from studypath.graph.terms import PREFIXES
from studypath.search.sparql import sections
from studypath.search.sparql.endpoint import Endpoint, Limits
from studypath.search.sparql.preparing import matchable
from studypath.search.sparql.sections import Sections, write_sections

EVERYTHING = "SELECT * { ?s ?p ?o }"
HUGE = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def column(school, query, **options):
    return sorted(next(iter(row.values())) for row in school.query(sparql=query, **options))


@pytest.fixture
def limited(tmp_path):
    graph = tmp_path / "graph.ttl"
    write_sections((Triple(NamedNode(f"urn:{n}"), NamedNode("urn:p"), Literal(n)) for n in range(500)), graph)
    endpoints = []

    def make(**limits):
        endpoints.append(endpoint := Endpoint(Limits(**limits)))
        return lambda query: endpoint.run(query, "key", lambda: graph)

    yield make
    for endpoint in endpoints:
        endpoint.close()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?x sp:before id:pca", "eigen vectors"),
        ("?x <urn:studypath:term:after> id:vectors.", "eigen pca"),
        ("id:pca sp:requires ?x", "eigen"),
        ("id:svd skos:broaderTransitive ?x", "algebra eigen"),
        ("id:ml sp:contains/schema:teaches ?x", "eigen pca vectors"),
        ("id:pca sp:taught_by/sp:within ?x", "ml"),
        ("?x sp:seconds ?s FILTER(?s > 1000)", "v-deep v-pca"),
        ('BIND("sp:before" AS ?x)', "sp:before"),
        ("VALUES ?x { sp:before }", "sp:before"),
    ],
)
def test_inference(college, pattern, expected):
    assert column(college, f"SELECT ?x {{ {pattern} }}") == expected.split()


def test_every_form_of_query(college):
    assert college.query(sparql="ASK { id:vectors sp:before id:pca }").to_dict()["boolean"] is True
    assert not college.query(sparql="ASK { id:pca sp:before id:vectors }")
    built = college.query(sparql="CONSTRUCT { ?x sp:before id:eigen } WHERE { ?x sp:before id:eigen }")
    assert list(built) == [{"subject": "vectors", "predicate": "sp:before", "object": "eigen"}]
    assert "SVD" in [row["object"] for row in college.query(sparql="DESCRIBE id:svd")]
    counted = college.query(sparql="SELECT (COUNT(*) AS ?n) { ?c a schema:Course }")
    assert list(counted) == [{"n": 2}] and counted.to_dict()["results"]["bindings"][0]["n"]["value"] == "2"


def test_the_graph_holds_only_what_the_caller_may_see_and_no_learner(college):
    anyone, member = (str(list(college.query(sparql=EVERYTHING, learner=who))).lower() for who in (None, "ann"))
    assert "handshake" in member and "handshake" not in anyone and "inside" not in anyone
    assert not [word for word in ("zeppelin", "draft", "kernel", "ferdinand", "'ann'") if word in anyone + member]


@pytest.mark.parametrize(
    "query",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe # a comment\n SILENT<URL>{ ?s ?p ?o } }",
        "ASK { \\u0053ER\\U00000056ICE <URL> { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
        "ASK { FILTER(1<2)SERVICE<URL>{ ?s ?p ?o } }",
        "ASK { BIND(1<2AS?x)SERVICE#>\n<URL>{ ?s ?p ?o } }",
        "ASK { FILTER EXISTS { VALUES ?u { <URL> } SERVICE ?u { ?s ?p ?o } } }",
        "LOAD <URL>",
        "SELECT * FROM <URL> { ?s ?p ?o }",
    ],
)
def test_no_query_reaches_the_network(college, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        query = query.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/")
        if "FROM" in query:
            assert len(college.query(sparql=query)) == 0
        else:
            with pytest.raises(StudypathError, match=r"is refused|not valid SPARQL|not declared|not a SPARQL keyword"):
                college.query(sparql=query)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_word_service_is_allowed_as_a_name_or_text(college):
    query = 'SELECT ?service { BIND("SERVICE <a> {}" AS ?service) } # service'
    assert list(college.query(sparql=query)) == [{"service": "SERVICE <a> {}"}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELCT * { ?s ?p ?o }", "line 1, column 1.*Did you mean SELECT"),
        ("SELECT * {\n ?s foaf:name ?o }", "foaf: at line 2, column 5 is not declared"),
        ("SELECT * { ?s ?p ?o", "line 1.*braces"),
        ("DELETE WHERE { ?s ?p ?o }", "read-only"),
        ("ASK {}" + " " * 20_000, "limit is 20,000"),
    ],
)
def test_a_bad_query_is_told_its_cause_and_place(college, query, message):
    with pytest.raises(StudypathError, match=message):
        college.query(sparql=query)


def test_a_slow_query_is_stopped_and_the_next_one_runs(limited):
    with pytest.raises(StudypathError, match=r"limit of 0\.3 seconds"):
        (run := limited(seconds=0.3))(f"SELECT (COUNT(*) AS ?n) {HUGE}")
    assert run("ASK { ?s ?p 7 }")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory")
def test_a_greedy_query_is_stopped(limited):
    with pytest.raises(StudypathError, match="limit of 40 MB"):
        limited(megabytes=40, seconds=60)(f"SELECT * {HUGE} ORDER BY ?c")


def test_a_large_result_is_cut_and_says_so(limited):
    run = limited(rows=500, characters=60_000)
    assert (len(whole := run(EVERYTHING)), whole.truncated) == (500, False)
    assert (len(long := run(f"SELECT ?a {HUGE}")), long.truncated) == (500, True)
    assert len(wide := run(f"SELECT * {HUGE}")) < 500 and wide.truncated


@pytest.mark.parametrize(
    ("query", "partly"),
    [
        ("SELECT * { ?s schema:name ?name FILTER(?name != 'x') }", True),
        ("SELECT (COUNT(*) AS ?n) { ?s a ?kind OPTIONAL { ?s sp:evidence ?e } FILTER(!bound(?e)) }", True),
        ("SELECT ?page { id:a sp:evidence/sp:page ?page }", True),
        ("SELECT * { ?s sp:evidence [ ^sp:evidence ?t ] }", True),
        ("PREFIX s: <https://schema.org/> SELECT * { ?s s:name ?o }", True),
        ("BASE <https://schema.org/x> SELECT * { ?s <name> ?o }", True),
        ("PREFIX s: <https://schema.org/na> SELECT * { ?s s:me ?o }", False),
        ("SELECT * { ?s <https://schema.org/n\\u0061me> ?o }", False),
        ("SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p", False),
        ("SELECT * { ?s schema:name ?n;$p·q?o }", False),
        ("ASK { ?s ?p +7 }", False),
        ("SELECT * { ?s !sp:page ?o }", False),
        ("SELECT * { ?s sp:select* ?o }", False),
        ("SELECT * { id:b sp:page? ?o }", False),
        ("CONSTRUCT WHERE { ?s ?p ?o }", False),
        ("DESCRIBE id:a", False),
    ],
)
def test_the_sections_that_a_query_loads_answer_as_the_whole_graph_does(tmp_path, monkeypatch, query, partly):
    monkeypatch.setattr(sections, "_TRIPLES_IN_A_SECTION", 2)
    proof = BlankNode("proof")
    triples = [Triple(term(f"id:{id}"), term("schema:name"), Literal(id)) for id in "abc"]
    triples += Triple(term("id:a"), term("sp:evidence"), proof), Triple(proof, term("sp:page"), Literal(7))
    triples += Triple(term("id:c"), term("rdf:type"), term("skos:Concept")), Triple(proof, term("sp:bar"), Literal(1))
    write_sections(triples, tmp_path / "graph.ttl")
    some, whole = Sections(tmp_path / "graph.ttl"), Sections(tmp_path / "graph.ttl")
    some.load(matchable(query))
    whole.load(lambda _: True)
    results = (one.store.query(query, prefixes=PREFIXES) for one in (some, whole))
    found = [sorted(map(str, result)) if hasattr(result, "__iter__") else bool(result) for result in results]
    assert found[0] and found[0] == found[1]
    assert len(whole.store) == len(triples) and (len(some.store) < len(triples)) == partly
