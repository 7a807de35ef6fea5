import re
from graphlib import TopologicalSorter

import numpy as np
import pytest

from studypath.data.feedback import interpret
from studypath.data.histories import Histories
from studypath.data.records import Resource
from studypath.data.segments import SPEECH, Segment
from studypath.demo.catalogue import load_courses
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.facts import BROADER_THAN, KEPT, PREREQUISITE_OF, RELATED_TO, TEACHES, Concept, Fact
from studypath.graph.relations import infer_relations


def inferred(corpus, names=(), **options):
    concepts = [name if isinstance(name, Concept) else Concept(name, name) for name in names]
    return infer_relations(corpus, extract_concepts(corpus, concepts, discover=False), **options)


def kept(facts, relation=PREREQUISITE_OF):
    return {(f.source, f.target): f for f in facts if f.relation == relation and f.confidence >= KEPT}


def said(text):
    return Corpus.of([Resource("talk")], {"talk": [Segment(SPEECH, text, 12.0, 20.0)]})


@pytest.fixture(scope="module")
def school():
    resources, syllabuses, concepts, needs = [], [], [], {}
    for course in load_courses().values():
        syllabuses.append(range(len(resources), len(resources) + len(course.lessons)))
        resources += [Resource(lesson.id, lesson.kind, lesson.title, lesson.text) for lesson in course.lessons]
        concepts += [Concept(concept.id, concept.name, concept.aliases) for concept in course.concepts]
        needs |= {concept.id: concept.prerequisites for concept in course.concepts}
    return Corpus.of(resources, syllabuses=syllabuses), concepts, needs


def ancestors(needs):
    above = {}
    for concept in TopologicalSorter(needs).static_order():
        above[concept] = {found for needed in needs.get(concept, ()) for found in (needed, *above[needed])}
    return above


def test_most_prerequisites_of_the_demo_school_are_true(school):
    corpus, concepts, needs = school
    facts, above = inferred(corpus, concepts), ancestors(needs)
    true = [source in above[target] for source, target in kept(facts)]
    assert len(true) > 50 and np.mean(true) > 0.7
    assert all(fact.evidence and 0 < fact.confidence < 1 for fact in facts)
    assert facts == inferred(corpus, concepts)


def test_links_fit_around_what_teachers_said(school):
    corpus, concepts, _ = school
    first, second, third, *_ = kept(inferred(corpus, concepts))
    known = [Fact(first[0], PREREQUISITE_OF, first[1]), Fact(second[1], PREREQUISITE_OF, second[0])]
    facts = inferred(corpus, concepts, known=known, rejected={(third[0], PREREQUISITE_OF, third[1])})
    needs = {}
    for fact in (fact for fact in facts + known if fact.relation == PREREQUISITE_OF):
        needs.setdefault(fact.target, []).append(fact.source)
    assert ancestors(needs), "a cycle would raise"
    assert not {first, second, third} & {(f.source, f.target) for f in facts if f.relation == PREREQUISITE_OF}


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("Backpropagation builds on the chain rule.", "chain rule", "backpropagation"),
        ("The chain rule is needed to understand backpropagation.", "chain rule", "backpropagation"),
        ("Before backpropagation, you need to understand the chain rule.", "chain rule", "backpropagation"),
        ("A derivative is the limit of a slope.", "limit", "derivative"),
        ("反向传播基于链式法则。", "链式法则", "反向传播"),
        ("极限是导数的基础。", "极限", "导数"),
    ],
)
def test_one_sentence_can_state_a_prerequisite(text, first, second):
    found = kept(inferred(said(text), [second, first]))
    assert list(found) == [(first, second)]
    assert found[first, second].evidence[0] == ("talk", SPEECH, text, 12.0, None, None)


@pytest.mark.parametrize("text", ["Sorting does not require hashing.", "Sorting and hashing are next week."])
def test_naming_two_concepts_states_no_prerequisite(text):
    assert not kept(inferred(said(text), ["sorting", "hashing"]))


def test_a_description_defines_its_concept():
    concepts = [Concept("d", "derivative", description="The limit of a slope."), Concept("l", "limit")]
    facts = inferred(said("Today: the derivative, with a limit."), concepts)
    assert list(kept(facts)) == [("l", "d")]


def test_broader_concepts_come_from_names_and_cues():
    names = ["tree", "search tree", "binary search tree", "height of a tree", "heap", "力学", "结构力学"]
    found = kept(inferred(said("A heap is a kind of tree."), names), BROADER_THAN)
    chain = {("tree", "search tree"), ("search tree", "binary search tree")}
    assert set(found) == chain | {("tree", "heap"), ("力学", "结构力学")}


def test_concepts_taught_side_by_side_are_related_unless_rejected():
    corpus = said("We compare mitosis and meiosis. Then meiosis versus mitosis again.")
    assert list(kept(inferred(corpus, ["mitosis", "meiosis"]), RELATED_TO)) == [("mitosis", "meiosis")]
    assert not kept(inferred(corpus, ["mitosis", "meiosis"], rejected={("meiosis", RELATED_TO, "mitosis")}), RELATED_TO)


def test_a_requirement_precedes_what_the_lessons_teach():
    course = Resource("c", "course", "Robotics", requirements="You should know trigonometry.")
    lesson = Resource("l", "video", "Kinematics", "Kinematics describes motion.")
    facts = inferred(Corpus.of([course, lesson]), ["kinematics", "trigonometry"], known=[Fact("l", "part_of", "c")])
    (fact,) = facts
    assert (fact.source, fact.target, fact.evidence[0].modality) == ("trigonometry", "kinematics", "requirements")


@pytest.mark.parametrize("learners", [4, 30])
def test_sequences_order_nameless_concepts_and_never_cite_a_few_learners(learners):
    corpus = Corpus.of([Resource("a"), Resource("b")])
    teaching = [("a", "K_1"), ("b", "K_1"), ("b", "K_2")]
    # Each learner goes back and forth, and still counts once.
    learner, resource = np.arange(learners).repeat(4), np.tile([0, 1, 0, 1], learners)
    unknown = np.full(len(learner), np.nan)
    feedback = interpret(["view"], np.zeros(len(learner), np.int32), unknown, unknown, 5.0)
    histories = Histories.from_events(learner, resource, unknown, feedback, learners, 2)
    known = [Fact(source, TEACHES, target) for source, target in teaching]
    (fact,) = inferred(corpus, ["K_2", "K_1"], known=known, histories=histories)
    cited = [re.match(r"\d+", found.text)[0] for found in fact.evidence if found.modality == "sequences"]
    assert (fact.source, fact.target, cited) == ("K_1", "K_2", ["30"] if learners == 30 else [])


@pytest.mark.parametrize("resources", [[], [Resource("a")], [Resource("a", title="Nothing here")]])
@pytest.mark.parametrize("names", [[], ["limit"], ["limit", "vector"], ["K_1", "K_2"]])
def test_nothing_is_inferred_from_nothing(resources, names):
    assert inferred(Corpus.of(resources, syllabuses=[[]]), names) == []
