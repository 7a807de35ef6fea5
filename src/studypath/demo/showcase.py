"""Three simulated learners whose activity is scripted, so that what the demo says about them is always true."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from studypath.data.records import Event
from studypath.demo.catalogue import Course, Lesson
from studypath.demo.term import DAY, HOUR, MINUTE, TERM_END


@dataclass(frozen=True)
class _Script:
    learner: str
    description: str
    courses: tuple[str, ...]
    """Studied in this order, one lesson every evening up to the end of the term."""
    lessons_left: int = 0
    """How many lessons at the end of the last course are still unopened."""
    last_progress: float = 1.0


_SCRIPTS = (
    _Script(
        "simulated-001",
        "Midway through Introduction to Machine Learning, with the lesson on logistic regression half read",
        ("python-basics", "statistics-basics", "linear-algebra", "calculus", "intro-machine-learning"),
        lessons_left=2,
        last_progress=0.5,
    ),
    _Script("simulated-002", "Has just finished Python Basics, and has taken nothing else", ("python-basics",)),
    _Script(
        "simulated-003",
        "Studying biology, and has finished the lessons on cells and DNA",
        ("cells-and-genes",),
        lessons_left=3,
    ),
)

SHOWCASE: dict[str, str] = {script.learner: script.description for script in _SCRIPTS}
"""Learners worth showing, each with a line that describes their history."""


def showcase_events(courses: Mapping[str, Course]) -> list[Event]:
    return [event for script in _SCRIPTS for event in _play(script, courses)]


def _play(script: _Script, courses: Mapping[str, Course]) -> Iterator[Event]:
    steps = [(courses[course], lesson) for course in script.courses for lesson in courses[course].published_lessons]
    steps = steps[: len(steps) - script.lessons_left]
    for days_left, (course, lesson) in zip(range(len(steps), 0, -1), steps, strict=True):
        evening = TERM_END - days_left * DAY + 19 * HOUR
        if lesson == course.published_lessons[0]:
            yield Event(script.learner, course.id, evening - MINUTE, "enrol")
        progress = script.last_progress if days_left == 1 else 1.0
        yield from _study(script.learner, lesson, evening, progress)
        if progress == 1 and lesson == course.published_lessons[-1]:
            yield Event(script.learner, course.id, evening + lesson.duration + MINUTE, "complete", progress=1.0)


def _study(learner: str, lesson: Lesson, start: float, progress: float) -> Iterator[Event]:
    end = start + lesson.duration * progress
    yield Event(learner, lesson.id, end, "view", progress=progress)
    if progress == 1:
        if lesson.kind == "exercise":
            yield Event(learner, lesson.id, end, "answer", score=0.9)
        yield Event(learner, lesson.id, end, "complete", progress=1.0)
