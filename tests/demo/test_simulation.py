"""The simulated learners behave like a school's, and the scripted ones as their descriptions say."""

from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from studypath.demo import SHOWCASE
from studypath.demo.catalogue import load_courses
from studypath.demo.simulation import simulate
from studypath.demo.term import DAY, HOUR, TERM_END, TERM_START

COURSES = load_courses()
LESSONS = {lesson.id: lesson for course in COURSES.values() for lesson in course.lessons}
COURSE_OF = {lesson.id: course for course in COURSES.values() for lesson in course.lessons}


@pytest.fixture(scope="module")
def events():
    return simulate(COURSES)


@pytest.fixture(scope="module")
def histories(events):
    by_learner = defaultdict(list)
    for event in events:
        by_learner[event.learner].append(event)
    return dict(by_learner)


def resources(history, action):
    return [event.resource for event in history if event.action == action]


def syllabus(course):
    return [lesson.id for lesson in COURSES[course].published_lessons]


def share(outcomes):
    return sum(outcomes) / len(outcomes)


def test_the_seed_decides_the_events(events):
    assert simulate(COURSES) == events
    assert simulate(COURSES, seed=1) != events


def test_learners_are_labelled_as_simulated(histories):
    assert set(histories) == {f"simulated-{number:03}" for number in range(1, 601)}


def test_events_fill_the_term_in_order(events):
    times = [event.time for event in events]
    assert times == sorted(times)
    assert TERM_START <= times[0] < TERM_START + 7 * DAY
    assert TERM_END - DAY < times[-1] < TERM_END


def test_actions_have_fitting_resources_and_values(events):
    by_action = defaultdict(list)
    for event in events:
        by_action[event.action].append(event)
    assert set(by_action) == {"enrol", "view", "complete", "answer", "save", "rate"}
    assert all(event.resource in COURSES for event in by_action["enrol"] + by_action["rate"])
    assert all(event.resource in LESSONS and 0 < event.progress <= 1 for event in by_action["view"])
    assert all(LESSONS[event.resource].kind == "exercise" and 0 <= event.score <= 1 for event in by_action["answer"])
    assert {event.score for event in by_action["rate"]} == {1, 2, 3, 4, 5}
    assert 0.05 < share([event.progress < 0.9 for event in by_action["view"]]) < 0.2


def test_only_the_draft_and_the_new_course_are_untouched(events):
    untouched = {*COURSES, *LESSONS} - {event.resource for event in events}
    assert untouched == {"nn-dropout", "database-design", *syllabus("database-design")}


def test_learners_enrol_once_and_before_studying(histories):
    for history in histories.values():
        enrolled = set()
        for event in history:
            if event.action == "enrol":
                assert event.resource not in enrolled
                enrolled.add(event.resource)
            assert (COURSE_OF.get(event.resource) or COURSES[event.resource]).id in enrolled


def test_a_completed_course_has_every_lesson_completed(histories):
    for history in histories.values():
        completed = resources(history, "complete")
        for course in COURSES.keys() & completed:
            assert set(syllabus(course)) <= set(completed[: completed.index(course)])


def test_lessons_are_mostly_but_not_always_in_syllabus_order(histories):
    steps = Counter(
        syllabus(course.id).index(second) - syllabus(course.id).index(first)
        for history in histories.values()
        for first, second in pairwise(dict.fromkeys(resources(history, "view")))
        if (course := COURSE_OF[first]) is COURSE_OF[second]
    )
    assert 0.7 < steps[1] / steps.total() < 0.95
    assert steps[2] > 50, "some skip ahead"
    assert steps[-1] > 50, "some go back"


def test_prerequisites_are_mostly_but_not_always_taken_first(histories):
    enrolments = [resources(history, "enrol") for history in histories.values()]
    respected = [
        prerequisite in taken[:index]
        for taken in enrolments
        for index, course in enumerate(taken)
        for prerequisite in COURSES[course].prerequisites
    ]
    assert 0.75 < share(respected) < 0.98


def test_interests_tie_courses_together(histories):
    enrolments = [resources(history, "enrol") for history in histories.values()]

    def also_took_python(course):
        return share(["python-basics" in taken for taken in enrolments if course in taken])

    assert also_took_python("sql-basics") > 2 * also_took_python("cells-and-genes")


def test_study_comes_in_sessions_with_gaps(histories):
    pauses = [later.time - earlier.time for history in histories.values() for earlier, later in pairwise(history)]
    assert share([pause < HOUR for pause in pauses]) > 0.7
    assert share([pause > DAY for pause in pauses]) > 0.1


def test_some_learners_drop_out(histories):
    # Those still active near the end may simply have run out of term.
    departed = [history for history in histories.values() if history[-1].time < TERM_END - 30 * DAY]
    stopped_early = [
        not set(syllabus(resources(history, "enrol")[-1])[-2:]) & set(resources(history, "view"))
        for history in departed
    ]
    assert 0.1 < share(stopped_early) < 0.5


def test_some_learners_revisit_finished_lessons(histories):
    def revisits(history):
        full_views = [event.resource for event in history if event.action == "view" and event.progress == 1]
        return len(set(full_views)) < len(full_views)

    assert 0.2 < share([revisits(history) for history in histories.values()]) < 0.7


def test_showcase_learner_is_midway_through_machine_learning(histories):
    history = histories["simulated-001"]
    course = COURSES["intro-machine-learning"]
    assert course.title in SHOWCASE["simulated-001"]
    assert set(course.prerequisites) == COURSES.keys() & resources(history, "complete")
    assert resources(history, "complete")[-3:] == syllabus(course.id)[:3]
    assert (history[-1].resource, history[-1].progress) == ("ml-logistic-regression", 0.5)


def test_showcase_learner_has_just_finished_python_basics(histories):
    history = histories["simulated-002"]
    assert COURSES["python-basics"].title in SHOWCASE["simulated-002"]
    assert resources(history, "enrol") == ["python-basics"]
    assert resources(history, "complete") == [*syllabus("python-basics"), "python-basics"]
    assert history[-1].time > TERM_END - DAY


def test_showcase_learner_studies_biology(histories):
    history = histories["simulated-003"]
    assert "biology" in SHOWCASE["simulated-003"]
    assert resources(history, "view") == resources(history, "complete") == ["biology-cells", "biology-dna"]
