import pytest

from studypath import Workspace
from studypath.data.records import Link, Member, Resource
from studypath.errors import StudypathError
from studypath.graph.export import export
from tests.ingest.test_ingest import write
from tests.schools import write_tables

TURTLE = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix dct: <http://purl.org/dc/terms/> . @prefix : <#> .
:all a skos:ConceptScheme ; skos:prefLabel "Biology" .
:cell a skos:Concept ; skos:prefLabel "Zelle"@de, "cell"@en ; skos:definition "A unit of life." ; skos:inScheme :all .
:neuron skos:prefLabel "neuron" ; skos:altLabel "nerve cell" ; skos:broader :cell ; dct:requires :cell .
:cell :isPrerequisiteOf :gene . :gene a skos:Concept ; skos:related :neuron .
"""
XML = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY ex "urn:example:">{}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="&ex;a"><skos:prefLabel>Atom</skos:prefLabel>
<skos:narrower rdf:resource="&ex;b"/></skos:Concept>
</rdf:RDF>"""


@pytest.fixture
def empty(tmp_path):
    with Workspace(tmp_path / "empty") as school:
        yield school


def triples(school):
    return {fact.triple for fact in school.graph().facts}


def test_skos_becomes_concepts_and_links(empty, tmp_path):
    folder = write(tmp_path / "in", {"biology.ttl": TURTLE})
    assert empty.ingest(folder).accepted == empty.ingest(folder).duplicate == 7
    concepts = empty.graph().concepts
    assert {id: (one.name, *one.aliases) for id, one in concepts.items()} == {
        "cell": ("cell", "Zelle"),
        "neuron": ("neuron", "nerve cell"),
        "gene": ("gene",),
    }
    assert concepts["cell"].description == "A unit of life."
    before = {("cell", "prerequisite_of", "neuron"), ("cell", "prerequisite_of", "gene")}
    assert triples(empty) == before | {("cell", "broader_than", "neuron"), ("gene", "related_to", "neuron")}


@pytest.mark.parametrize("name", ["a.rdf", "a.xml"])
def test_rdf_xml(empty, tmp_path, name):
    empty.ingest(write(tmp_path / "in", {name: XML.format("")}))
    assert triples(empty) == {("urn:example:a", "broader_than", "urn:example:b")}


def test_a_cycle_is_rejected_alone(empty, tmp_path):
    report = empty.ingest(write(tmp_path / "in", {"a.ttl": TURTLE + ":cell dct:requires :gene ."}))
    assert (report.accepted, report.rejected) == (7, 1)


def test_an_export_comes_back(school, empty, tmp_path):
    export(school.graph(), tmp_path / "graph.ttl")
    empty.ingest(tmp_path / "graph.ttl")
    assert triples(empty) == triples(school)
    for part, field in ("concepts", "name"), ("resources", "kind"), ("resources", "title"):
        before, after = (
            {id: getattr(node, field) for id, node in getattr(one.graph(), part).items()} for one in (school, empty)
        )
        assert before == after


def test_an_export_keeps_what_is_hidden_and_outside_addresses(empty, tmp_path):
    address = "https://example.org/entity/Q1"
    resources = [
        Resource("open", "video"), Resource("draft", "video", visible=False), Resource("club", "course"),
        Resource("later", "video", opens=4e9, closes=5e9),
    ]  # fmt: skip
    links = [Link("open", "exact_match", target) for target in (address, "https://no address")]
    with Workspace(tmp_path / "source") as source:
        source.ingest(write_tables(tmp_path / "t", resources=resources, links=links, members=[Member("ann", "club")]))
        export(source.graph(), tmp_path / "graph.ttl")
        assert source.query(sparql=f"ASK {{ id:open skos:exactMatch <{address}> }}").boolean
    empty.ingest(tmp_path / "graph.ttl")
    graph = empty.graph()
    assert {id: (one.visible, one.opens, one.closes) for id, one in graph.resources.items()} == {
        "open": (True, None, None), "draft": (False, None, None), "club": (False, None, None), "later": (True, 4e9, 5e9)
    }  # fmt: skip
    assert {fact.triple for fact in graph.facts} == {link[:3] for link in links}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TURTLE + ":a :b", "not valid Turtle.*line 7"),
        ("<a> <b> <c> .", "no skos:Concept"),
        (XML.format('<!ENTITY e "&ex;&ex;">'), "nested"),
        (XML.format('<!ENTITY e SYSTEM "beside.txt">'), "external"),
    ],
    ids=["cut short", "no concepts", "nested entity", "external entity"],
)
def test_a_bad_ontology_is_named(empty, tmp_path, content, cause):
    with pytest.raises(StudypathError, match=cause):
        empty.ingest(write(tmp_path / "in", {"a.owl": content}) / "a.owl")


def test_a_broken_handout_does_not_stop_a_folder_of_lectures(empty, tmp_path):
    report = empty.ingest(write(tmp_path / "in", {"a.md": "# RDF\n\nFix the file.", "task.ttl": "<a> <b>"}))
    assert (report.accepted, len(report.skipped)) == (1, 1)
