import pytest

from studypath.data.records import Resource
from studypath.graph.corpus import Corpus
from studypath.graph.facts import KEPT
from studypath.graph.relations.requirements import required_resources

COURSES = {"CS 101": "Intro to Computing", "MATH 20": "Linear Algebra", "7": "Writing", "zh": "材料力学（2021春）"}


@pytest.mark.parametrize(
    ("requirements", "wanted"),
    [
        ("CS101 and MATH 20.", {"CS 101", "MATH 20"}),
        ("CS 1010, or 7 credits", set()),
        ("Complete Linear Algebra first.", {"MATH 20"}),
        ("İleri İstatistik, Linear Algebra", {"MATH 20"}),
        ("Some writing practice helps.", set()),
        ("No need for CS 101. MATH 20 is essential.", {"MATH 20"}),
        ("Linear Algebra is not required.", set()),
        ("Concurrent enrolment in CS 101", set()),
        ("先修课程：材料力学、高等数学", {"zh"}),
        ("Robotics is this course.", set()),
    ],
)
def test_requirements_name_courses(requirements, wanted):
    resources = [Resource(id, "course", title) for id, title in COURSES.items()]
    corpus = Corpus.of([*resources, Resource("new", "course", "Robotics", requirements=requirements)])
    facts = [fact for fact in required_resources(corpus, ()) if fact.confidence >= KEPT]
    assert {fact.source for fact in facts} == wanted
    assert all(fact.target == "new" and fact.evidence[0].text == requirements for fact in facts)
