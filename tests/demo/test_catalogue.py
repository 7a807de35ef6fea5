"""The school's content is consistent."""

import re
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from studypath.demo.catalogue import load_courses

COURSES = load_courses()
LESSONS = [lesson for course in COURSES.values() for lesson in course.lessons]
CONCEPTS = {concept.id: concept for course in COURSES.values() for concept in course.concepts}

each_course = pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def taught_before(course):
    """Concepts taught by the course's prerequisites, direct or not."""
    concepts = set()
    for earlier in map(COURSES.__getitem__, course.prerequisites):
        concepts |= taught_before(earlier)
        concepts.update(concept for lesson in earlier.published_lessons for concept in lesson.teaches)
    return concepts


def test_no_id_names_two_things():
    concepts = [concept.id for course in COURSES.values() for concept in course.concepts]
    fields = {course.field for course in COURSES.values()}
    assert repeated([*COURSES, *(lesson.id for lesson in LESSONS), *concepts, *fields]) == []


def test_no_name_or_alias_means_two_concepts():
    assert repeated(name.lower() for concept in CONCEPTS.values() for name in (concept.name, *concept.aliases)) == []


@pytest.mark.parametrize("things", [COURSES, CONCEPTS], ids=["courses", "concepts"])
def test_prerequisites_exist_and_form_no_cycle(things):
    order = TopologicalSorter({thing.id: thing.prerequisites for thing in things.values()}).static_order()
    assert set(order) == set(things)


@each_course
def test_prerequisites_are_taught_first(course):
    known = taught_before(course)
    for lesson in course.lessons:
        for concept in lesson.teaches:
            assert set(CONCEPTS[concept].prerequisites) <= known, f"{lesson.id} teaches {concept} too early"
            known.add(concept)


@each_course
def test_every_concept_is_taught_by_a_published_lesson(course):
    taught = {concept for lesson in course.published_lessons for concept in lesson.teaches}
    assert {concept.id for concept in course.concepts} <= taught


@each_course
def test_lessons_name_the_concepts_they_teach(course):
    for lesson in course.lessons:
        assert lesson.teaches
        for concept in lesson.teaches:
            assert CONCEPTS[concept].name.lower() in lesson.text.lower(), lesson.id


@each_course
def test_courses_have_a_few_short_lessons(course):
    assert 5 <= len(course.lessons) <= 7
    assert {lesson.kind for lesson in course.lessons} == {"document", "exercise"}
    for lesson in course.lessons:
        if chinese_characters := re.findall(r"[\u4e00-\u9fff]", lesson.text):
            assert 130 <= len(chinese_characters) <= 220, lesson.id
            assert " " not in lesson.text
        else:
            # Operators in formulas are not words.
            words = [word for word in lesson.text.split() if re.search(r"\w", word)]
            assert 80 <= len(words) <= 130, lesson.id


def test_backpropagation_draws_on_several_courses():
    def ancestors(concept):
        return {concept}.union(*map(ancestors, CONCEPTS[concept].prerequisites))

    assert {"chain-rule", "matrix-multiplication", "probability", "gradient-descent"} <= ancestors("backpropagation")
