import csv

import networkx
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath import StudypathError, Workspace
from studypath.data.records import Edit, Link, Resource
from studypath.graph import analytics
from studypath.graph.edits import Verdicts
from studypath.graph.export import export
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.graph.knowledge import KnowledgeGraph, Sources
from tests.schools import write_tables

LESSONS = {
    "Linked lists": "A linked list is a chain of nodes. Each node of a linked list points to the next. "
    "Adding to the front of a linked list takes constant time.",
    "Hash functions": "A hash function is a rule that turns a key into a number. A good hash function spreads keys "
    "evenly. The hash function must be quick.",
    "Hash tables": "A hash table is an array that is indexed by a hash function. Each slot of a hash table holds a "
    "linked list. A hash table finds a key in constant time.",
}


def tables(folder, lessons=LESSONS):
    resources = [Resource("cs", "course", "Computing")]
    resources += [Resource(f"l{n}", "document", *lesson, position=n) for n, lesson in enumerate(lessons.items())]
    links = [Link(lesson.id, "part_of", "cs") for lesson in resources[1:]]
    return write_tables(folder, resources=resources, links=[*links, Link("counting", "prerequisite_of", "sums")])


@pytest.fixture
def course(tmp_path, database_url):
    with Workspace(tmp_path / "workspace", database_url or "") as school:
        school.ingest(tables(tmp_path / "tables"))
        school.build()
        yield school


def stated(school):
    graph = school.graph()
    return {(graph.name(f.source).lower(), f.relation, graph.name(f.target).lower()): f for f in graph.facts}


def test_a_build_finds_what_each_lesson_teaches_with_evidence(course):
    graph = course.graph()
    table = graph.find("HASH TABLE")
    (taught,) = (fact for fact in graph.about(table) if fact.relation == "teaches")
    assert (taught.source, taught.origin) == ("l2", "inferred")
    assert "hash table" in taught.evidence[0].text.lower()
    assert all(fact.evidence and 0 < fact.confidence <= 1 for fact in (*graph.facts, *graph.review))


def test_every_edit_shows_at_once_and_survives_a_rebuild_on_other_text(course, tmp_path):
    editor = course.graph_editor
    editor.rename("hash table", "dictionary")
    editor.add("big O")
    editor.add("big o", "prerequisite_of", "dictionary")
    editor.confirm("Hash tables", "teaches", "dictionary")
    editor.merge("hash function", "dictionary")
    editor.reject("linked list")
    editor.reject("counting", "prerequisite_of", "sums")

    def check():
        graph, facts = course.graph(), stated(course)
        assert facts["big o", "prerequisite_of", "dictionary"].origin == "confirmed"
        assert facts["hash tables", "teaches", "dictionary"].origin == "confirmed"
        assert graph.find("hash function") == graph.find("hash table") == graph.find("dictionary")
        assert not [triple for triple in facts if "linked list" in triple or "counting" in triple]

    check()
    course.build()
    check()
    course.ingest(tables(tmp_path / "other", dict.fromkeys(LESSONS, "Nothing to see.")))
    course.build()
    check()


def test_adding_undoes_a_rejection(course):
    course.graph_editor.reject("linked list")
    course.graph_editor.add("Linked List")
    assert ("linked lists", "teaches", "linked list") in stated(course)


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("add", ("sums", "prerequisite_of", "counting"), "cycle: counting -> sums -> counting"),
        ("add", ("sums", "likes", "counting"), "relations: teaches"),
        ("add", ("sums", "teaches", "counting"), "Only a resource"),
        ("add", (" ",), "cannot be empty"),
        ("confirm", ("sums", "related_to", "counting"), "has no fact"),
        ("reject", ("hash tabel",), "Nearest: hash table"),
        ("merge", ("sums", "Sums"), "already stand"),
        ("rename", ("sums", "Counting"), "use `merge`"),
        ("rename", ("l1", "x"), "not a concept"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(school_of, action, arguments, message):
    resources = [Resource("l1", "document", "Hashing")]
    links = [Link("counting", "prerequisite_of", "sums"), Link("l1", "teaches", "hash table")]
    school = school_of(build=False, resources=resources, links=links)
    before = school.graph()
    with pytest.raises(StudypathError, match=message):
        getattr(school.graph_editor, action)(*arguments)
    assert school.graph() == before


def test_the_engine_follows_a_teachers_prerequisite(school_of):
    school = school_of(resources=[Resource(id, "course") for id in "abcd"])
    school.graph_editor.add("a", "prerequisite_of", "d")
    school.build()
    best = school.recommend(history=["a"])[0]
    assert (best.resource, best.reasons[0].cause) == ("d", "prerequisites")


NODES = st.sampled_from("abcdef")
PAIRS = st.lists(st.tuples(NODES, NODES), max_size=12)


@given(PAIRS, PAIRS, PAIRS, st.lists(st.tuples(NODES, NODES), max_size=2))
def test_prerequisites_stay_acyclic_whatever_is_found_stated_or_merged(authored, inferred, confirmed, merges):
    edits = [Edit("confirm", a, "prerequisite_of", b) for a, b in confirmed]
    edits += [Edit("merge", a, target=b) for a, b in merges if a < b]
    links = [Link(a, "prerequisite_of", b) for a, b in authored]
    found = [Fact(a, "prerequisite_of", b, 0.9, INFERRED) for a, b in inferred]
    graph = KnowledgeGraph.of(Sources([], [], links, found, Verdicts.of(edits)))
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph((fact.source, fact.target) for fact in graph.facts))
    without_inferred = KnowledgeGraph.of(Sources([], [], links, [], Verdicts.of(edits)))
    assert {fact.triple for fact in without_inferred.facts} <= {fact.triple for fact in graph.facts}


def test_the_id_of_a_merged_concept_cannot_name_a_new_one(course):
    editor = course.graph_editor
    editor.merge("hash function", "hash table")
    with pytest.raises(StudypathError, match="was merged"):
        editor.add("concept:hash-function")


def test_doubts_wait_for_review_until_they_are_judged():
    concepts = [Concept(id, id, origin=INFERRED) for id in "abc"]
    found = [Fact("a", "prerequisite_of", "c", 0.4, INFERRED), Fact("b", "same_as", "a", 0.3, INFERRED)]

    def graph(*edits):
        return KnowledgeGraph.of(Sources([], concepts, [], found, Verdicts.of(edits)))

    assert ([fact.relation for fact in graph().review], graph().facts) == (["same_as", "prerequisite_of"], [])
    judged = graph(Edit("confirm", "a", "prerequisite_of", "c"), Edit("reject", "a", "same_as", "b"))
    assert (judged.review, [fact.triple for fact in judged.facts]) == ([], [("a", "prerequisite_of", "c")])


def test_a_doubtful_concept_stays_out_of_the_graph_until_it_is_confirmed():
    found = [Fact("lesson", "teaches", "a", 0.4, INFERRED), Fact("other", "mentions", "a", 0.9, INFERRED)]

    def graph(*edits):
        concept = Concept("a", "a", confidence=0.4, origin=INFERRED)
        return KnowledgeGraph.of(Sources([], [concept], [], found, Verdicts.of(edits)))

    assert (graph().concepts, graph().facts, graph().review, graph().find("A")) == ({}, [], found[:1], "a")
    assert (list(graph(Edit("confirm", "a")).concepts), graph(Edit("confirm", "a")).facts) == (["a"], found[1:])


@pytest.fixture
def two_subjects():
    resources = [Resource(id, "course") for id in ("algebra", "geometry", "poetry")]
    resources += [Resource("lesson", "video"), Resource("draft", "video", visible=False)]
    taught = {"algebra": "sum product", "lesson": "sum angle", "poetry": "rhyme metre", "draft": "sonnet"}
    links = [Link(id, "teaches", concept) for id, concepts in taught.items() for concept in concepts.split()]
    links += [Link("lesson", "part_of", "geometry"), Link("rhyme", "related_to", "sonnet")]
    links += [Link(*pair.split()) for pair in ("count prerequisite_of sum", "sum prerequisite_of product")]
    odd = Concept('=SUM(1) <&"\x01 熵', 'odd <&"\x01')
    proof = Evidence("lesson", "speech", 'said "so"\n', 61.5, 2)
    found = [Fact("lesson", "mentions", odd.id, 0.75, INFERRED, (proof,))]
    return KnowledgeGraph.of(Sources(resources, [odd], links, found, Verdicts()))


def test_analytics(two_subjects):
    ranks = analytics.centrality(two_subjects)
    assert ranks["count"] > ranks["sum"] > ranks["product"]
    assert {"rhyme", "metre", "sonnet"} in map(set, analytics.communities(two_subjects))
    (overlap,) = analytics.course_similarity(two_subjects)
    assert (overlap.first, overlap.second, overlap.shared) == ("algebra", "geometry", ["sum"])
    gaps = analytics.untaught(two_subjects)
    assert (gaps[0], len(gaps), "sonnet" in gaps) == ("count", 3, True)


def test_an_empty_graph_has_empty_analytics():
    empty = KnowledgeGraph({}, {})
    for analyse in (analytics.centrality, analytics.communities, analytics.course_similarity, analytics.untaught):
        assert len(analyse(empty)) == 0


def test_exports_hold_every_fact_and_keep_text_as_text(two_subjects, tmp_path):
    for suffix in ("csv", "ttl", "graphml"):
        export(two_subjects, tmp_path / f"graph.{suffix}")
    rows = list(csv.reader((tmp_path / "graph.csv").read_text("utf-8").splitlines()))
    assert rows[0] == ["source", "relation", "target", "confidence", "origin"]
    assert rows[-1] == ["lesson", "mentions", "'=SUM(1) <&\"\x01 熵", "0.75", "inferred"]
    assert len(rows) - 1 == len(two_subjects.facts) == len(networkx.read_graphml(tmp_path / "graph.graphml").edges)
    triples = list(pyoxigraph.parse(path=tmp_path / "graph.ttl"))
    assert sum(triple.predicate.value.endswith("#subject") for triple in triples) == len(two_subjects.facts)
    assert {'said "so"\n', "61.5"} <= {triple.object.value for triple in triples}
    with pytest.raises(StudypathError, match="must end in"):
        export(two_subjects, tmp_path / "graph.png")
