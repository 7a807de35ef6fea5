"""Tells a moved or copied course from another whose folder has the same name."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from studypath.ingest.lectures.names import slug


@dataclass
class Course:
    key: str
    """The start of its parts' ids."""
    name: str
    sources: list[str] = field(default_factory=list)
    """The folders and archives that it has been read from."""
    digests: set[str] = field(default_factory=set)


class Courses:
    def __init__(self, stored: Iterable[Course]) -> None:
        self._by_key = {course.key: course for course in stored}
        self._by_name: dict[str, list[Course]] = defaultdict(list)
        for course in self._by_key.values():
            self._by_name[course.name].append(course)

    def at(self, source: str, name: str, digests: set[str]) -> Course:
        """The course that a folder with these files is, which may be a new one."""

        def likeness(course: Course) -> tuple[bool, bool]:
            # Unrelated courses share the odd file, such as a school's rules.
            mostly_shared = 2 * len(digests & course.digests) > min(len(digests), len(course.digests))
            return mostly_shared, source in course.sources

        namesakes = self._by_name[name := slug(name)]
        course = max((course for course in namesakes if any(likeness(course))), key=likeness, default=None)
        if course is None:
            course = Course(unused(name, self._by_key), name)
            self._by_key[course.key] = course
            namesakes.append(course)
        # A place that the course has left is free for another.
        course.sources = [*(other for other in course.sources if other != source and Path(other).exists()), source]
        course.digests |= digests
        return course


def unused(id: str, taken: Container[str]) -> str:
    numbered = (f"{id}-{number}" if number > 1 else id for number in count(1))
    return next(id for id in numbered if id not in taken)
