import pytest

from studypath.data.records import Resource
from studypath.data.segments import DEFINES, SCREEN, SPEECH, TITLE, Segment
from studypath.demo.catalogue import load_courses
from studypath.graph.facts import KEPT, MENTIONS, TEACHES, Concept

GIVEN = [Concept("entropy", "entropy"), Concept("log", "logarithm")]
SAID = Segment(SPEECH, "Now for entropy.", 5.0)


def confidence(result, resource=0):
    return result.extraction.teaching.row(resource)[0]


def test_evidence_leads_to_where_the_concept_is_taught(extract):
    lecture = [
        Segment(SPEECH, "Later we reach entropy.", 3.0),
        Segment(SPEECH, "Entropy is a measure of surprise.", 90.0, page=4),
        Segment(SPEECH, "So entropy grows, by a logarithm.", 120.0),
        Segment(SPEECH, "That was entropy.", 150.0),
    ]
    result = extract(lecture, given=GIVEN, discover=False)
    assert set(result.facts) == {("0", TEACHES, "entropy"), ("0", MENTIONS, "log")}
    evidence = result.facts["0", TEACHES, "entropy"].evidence
    assert (len(evidence), evidence[0].start, evidence[0].page) == (3, 90.0, 4)


@pytest.mark.parametrize(
    ("plain", "stronger"),
    [
        ([SAID], [SAID._replace(emphasis=0.9)]),
        ([SAID], [SAID._replace(role=DEFINES)]),
        ([SAID], [SAID, SAID]),
        ([SAID, SAID], [SAID, SAID._replace(modality=SCREEN)]),
        ([SAID, SAID._replace(modality=SCREEN)], [SAID, SAID._replace(modality=TITLE)]),
    ],
)
def test_each_signal_raises_the_confidence(extract, plain, stronger):
    assert confidence(extract(stronger, given=GIVEN)) > confidence(extract(plain, given=GIVEN))


def test_the_first_lesson_in_the_syllabus_introduces_a_concept(extract):
    result = extract([SAID], [SAID], given=GIVEN, syllabuses=[[1, 0]])
    assert confidence(result, 1) > confidence(result, 0)


@pytest.mark.parametrize(
    "resource",
    [
        Resource("0", requirements="Entropy is a must. Entropy, entropy, Markov chains."),
        Resource("0", description="Prerequisites: entropy, Markov chains."),
    ],
)
def test_requirements_never_teach(extract, resource):
    assert list(extract(resource, given=GIVEN).facts) == [("0", MENTIONS, "entropy")]


def test_a_long_list_of_terms_gives_a_sensible_number_of_facts(extract):
    names = [f"zeta{number} function" for number in range(2000)]
    result = extract([Segment(TITLE, name, page=1) for name in names * 3])
    assert 30 < len(result.taught()) < 100
    assert sum(fact.relation == TEACHES and fact.confidence < KEPT for fact in result.extraction.facts) <= 2


def test_the_demo_schools_lessons_teach_what_their_authors_say(extract):
    courses = load_courses().values()
    lessons = [lesson for course in courses for lesson in course.lessons]
    given = [Concept(c.id, c.name, tuple(c.aliases)) for course in courses for c in course.concepts]
    result = extract(
        *(Resource(lesson.id, lesson.kind, lesson.title, lesson.text) for lesson in lessons),
        given=given,
        discover=False,
        syllabuses=[[lessons.index(lesson) for lesson in course.lessons] for course in courses],
    )
    found = {(lesson.id, concept) for lesson in lessons for concept in result.taught(lesson.id)}
    authored = {(lesson.id, concept) for lesson in lessons for concept in lesson.teaches}
    assert len(found & authored) >= 0.85 * max(len(found), len(authored))
