"""Seeded, simulated learners. Their habits are plausible guesses, so accuracy on them says nothing of real schools."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from random import Random
from typing import NamedTuple

from studypath.data.records import Event
from studypath.demo.catalogue import Course, Lesson
from studypath.demo.showcase import SHOWCASE, showcase_events
from studypath.demo.term import DAY, HOUR, MINUTE, TERM_END, TERM_START

LEARNERS = 600


class _Interest(NamedTuple):
    share: int
    """Percentage of the learners."""
    courses: dict[str, float]
    """The chance of wanting each course, in the usual order of taking them."""


_INTERESTS = (
    _Interest(24, {"python-basics": 0.95, "algorithms": 0.75, "sql-basics": 0.5}),
    _Interest(24, {"python-basics": 0.8, "intro-machine-learning": 0.95, "neural-networks": 0.8}),
    _Interest(15, {"sql-basics": 0.9, "statistics-basics": 0.75, "python-basics": 0.5, "clear-writing": 0.15}),
    _Interest(8, {"calculus": 0.9, "linear-algebra": 0.85, "statistics-basics": 0.5}),
    _Interest(10, {"cells-and-genes": 1.0, "statistics-basics": 0.55, "clear-writing": 0.3}),
    _Interest(9, {"microeconomics": 1.0, "statistics-basics": 0.45, "calculus": 0.3, "clear-writing": 0.25}),
    _Interest(5, {"clear-writing": 1.0, "microeconomics": 0.25, "tang-poetry": 0.2}),
    _Interest(5, {"tang-poetry": 1.0, "clear-writing": 0.35, "python-basics": 0.15}),
)

# Chances when choosing and ending courses.
_TRY_UNRELATED_COURSE = 0.15
_TAKE_PREREQUISITE = 0.88
_LEAVE_AFTER_DROPPING = 0.5
_RATE_FINISHED, _RATE_DROPPED = 0.5, 0.15

# Chances for each lesson.
_SWAP_WITH_NEXT = 0.05
_SKIP = {"document": 0.03, "exercise": 0.1}
_INTERRUPTED = 0.12
_RESUME = 0.7
_SAVE = 0.05
_REVISIT = 0.07
_END_SESSION = 0.4

_PASS_MARK = 0.6
_DIFFICULTY = {"beginner": 0.0, "intermediate": 0.07, "advanced": 0.12}


def simulate(courses: Mapping[str, Course], seed: int = 0) -> list[Event]:
    """The events of every learner, the scripted ones included, in order of time."""
    offered = {course.id: course for course in courses.values() if course.opens is None or course.opens <= TERM_START}
    events = showcase_events(courses)
    for number in range(len(SHOWCASE) + 1, LEARNERS + 1):
        learner_id = f"simulated-{number:03}"
        # A generator each, so that editing one course leaves the learners who never meet it unchanged.
        random = Random(f"{seed}:{learner_id}")
        activity = _Learner(learner_id, random).follow(_plan(offered, random))
        events.extend(takewhile(lambda event: _time(event) < TERM_END, activity))
    return sorted(events, key=_time)


def _time(event: Event) -> float:
    assert event.time is not None
    return event.time


def _plan(offered: Mapping[str, Course], random: Random) -> list[Course]:
    """The courses that one learner means to take: what interests them, after most of its prerequisites."""
    [interest] = random.choices(_INTERESTS, [interest.share for interest in _INTERESTS])
    wanted = [course for course, chance in interest.courses.items() if random.random() < chance]
    if not wanted or random.random() < _TRY_UNRELATED_COURSE:
        introductions = [course.id for course in offered.values() if not course.prerequisites]
        wanted.insert(random.randint(0, len(wanted)), random.choice(introductions))

    plan: list[Course] = []
    considered: set[str] = set()

    def add(course: Course) -> None:
        for prerequisite in random.sample(course.prerequisites, len(course.prerequisites)):
            if prerequisite not in considered and random.random() < _TAKE_PREREQUISITE:
                add(offered[prerequisite])
            considered.add(prerequisite)
        considered.add(course.id)
        plan.append(course)

    for course_id in wanted:
        if course_id not in considered:
            add(offered[course_id])
    return plan


class _Learner:
    """One learner's habits, and a clock that moves forward as they study."""

    def __init__(self, learner_id: str, random: Random) -> None:
        self._id = learner_id
        self._random = random
        self._ability = random.uniform(0.6, 0.95)
        # Cubing makes most learners persistent and a few quick to give up.
        self._drop_chance = 0.005 + 0.2 * random.random() ** 3
        self._days_between_sessions = random.uniform(1, 5)
        self._usual_hour = random.choice((7, 10, 12, 15, 18, 19, 20))
        self._finished: list[Lesson] = []
        self._now = self._session_start(random.randrange(int(TERM_END - TERM_START) // DAY))

    def follow(self, plan: list[Course]) -> Iterator[Event]:
        for course in plan:
            yield self._event(course.id, "enrol")
            syllabus = self._own_order(course)
            lessons = list(takewhile(lambda _: not self._chance(self._drop_chance), syllabus))
            for lesson in lessons:
                yield from self._study(lesson, course)
            dropped = len(lessons) < len(syllabus)
            if all(lesson in self._finished for lesson in course.published_lessons):
                yield self._event(course.id, "complete", progress=1.0)
            if lessons and self._chance(_RATE_DROPPED if dropped else _RATE_FINISHED):
                [stars] = self._random.choices((1, 2, 3, 4, 5), (3, 4, 3, 1, 0) if dropped else (0, 1, 3, 9, 9))
                yield self._event(course.id, "rate", score=stars)
            if dropped and self._chance(_LEAVE_AFTER_DROPPING):
                return
            self._end_session()

    def _own_order(self, course: Course) -> list[Lesson]:
        lessons = [lesson for lesson in course.published_lessons if not self._chance(_SKIP[lesson.kind])]
        for index in range(len(lessons) - 1):
            if self._chance(_SWAP_WITH_NEXT):
                lessons[index], lessons[index + 1] = lessons[index + 1], lessons[index]
        return lessons

    def _study(self, lesson: Lesson, course: Course) -> Iterator[Event]:
        if self._chance(_END_SESSION):
            self._end_session()
        if self._finished and self._chance(_REVISIT):
            yield self._view(self._random.choice(self._finished[-5:]), 0.0, 1.0)
        progress = 0.0
        if self._chance(_INTERRUPTED):
            progress = round(self._random.uniform(0.1, 0.8), 2)
            yield self._view(lesson, 0.0, progress)
            self._end_session()
            if not self._chance(_RESUME):
                return
        yield self._view(lesson, progress, 1.0)
        if lesson.kind == "exercise":
            yield from self._answer(lesson, course)
        yield self._event(lesson.id, "complete", progress=1.0)
        self._finished.append(lesson)
        if self._chance(_SAVE):
            yield self._event(lesson.id, "save")

    def _view(self, lesson: Lesson, start: float, end: float) -> Event:
        self._now += lesson.duration * (end - start) * self._random.uniform(0.7, 1.4)
        return self._event(lesson.id, "view", progress=end)

    def _answer(self, lesson: Lesson, course: Course) -> Iterator[Event]:
        score = self._ability - _DIFFICULTY[course.level] + self._random.uniform(-0.2, 0.2)
        yield self._event(lesson.id, "answer", score=round(min(score, 1.0), 2))
        if score < _PASS_MARK:
            self._now += self._random.uniform(3, 10) * MINUTE
            yield self._event(lesson.id, "answer", score=round(score + self._random.uniform(0.05, 0.35), 2))

    def _event(self, resource: str, action: str, progress: float | None = None, score: float | None = None) -> Event:
        self._now += self._random.uniform(2, 30)
        return Event(self._id, resource, round(self._now), action, progress, score)

    def _end_session(self) -> None:
        today = int(self._now - TERM_START) // DAY
        gap = 1 + int(self._random.expovariate(1 / self._days_between_sessions))
        self._now = self._session_start(today + gap)

    def _session_start(self, day: int) -> float:
        return TERM_START + day * DAY + (self._usual_hour + self._random.uniform(-1, 1)) * HOUR

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
