"""A teacher's courses, and how each stands."""

from dataclasses import dataclass

import numpy as np

from studypath.data.catalogue import Catalogue
from studypath.graph.facts import TEACHES
from studypath.platform.identity import Identity
from studypath.platform.teaching.scope import Scope


@dataclass(frozen=True)
class TaughtCourse:
    id: str
    title: str
    visible: bool
    members_only: bool
    lessons: int


@dataclass(frozen=True)
class CourseState(TaughtCourse):
    concepts: int
    links: int
    """Between concepts or lessons."""
    to_review: int
    model: int | None
    """The version in use. It changes when a build ends."""


def courses_of(who: Identity, catalogue: Catalogue, words: str) -> list[int]:
    numbers = np.flatnonzero(catalogue.courses) if who.role == "admin" else np.sort(catalogue.numbers(who.courses))
    return [number for number in numbers.tolist() if words.casefold() in catalogue.name(number).casefold()]


def taught_course(catalogue: Catalogue, number: int) -> TaughtCourse:
    lessons = int((~catalogue.containers[list(catalogue.parts.row(number))]).sum())
    flags = bool(catalogue.visible[number]), bool(catalogue.closed[number])
    return TaughtCourse(catalogue.ids[number], catalogue.name(number), *flags, lessons)


def course_state(scope: Scope) -> CourseState:
    return CourseState(
        **vars(taught_course(scope.atlas.catalogue, scope.outline.resources[scope.course])),
        concepts=len(scope.outline.concepts),
        links=sum(fact.relation != TEACHES for fact in scope.facts),
        to_review=len(scope.review),
        model=scope.atlas.model.head.model,
    )
