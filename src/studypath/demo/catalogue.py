"""The demo school's courses, read from one TOML file each in `school/`."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    description: str
    aliases: tuple[str, ...]
    prerequisites: tuple[str, ...]


@dataclass(frozen=True)
class Lesson:
    id: str
    kind: str
    title: str
    text: str
    duration: int
    """Seconds of study, including the time to work through examples and tasks."""
    teaches: tuple[str, ...]
    visible: bool


@dataclass(frozen=True)
class Course:
    id: str
    title: str
    description: str
    requirements: str
    field: str
    level: str
    tags: tuple[str, ...]
    prerequisites: tuple[str, ...]
    opens: float | None
    lessons: tuple[Lesson, ...]
    concepts: tuple[Concept, ...]
    """The concepts that this course introduces. Its lessons may also teach those of other courses."""

    @property
    def published_lessons(self) -> tuple[Lesson, ...]:
        return tuple(lesson for lesson in self.lessons if lesson.visible)


def load_courses() -> dict[str, Course]:
    """Every course by its id, in the same order on every file system."""
    paths = [path for path in (files("studypath.demo") / "school").iterdir() if path.name.endswith(".toml")]
    courses = [_course(tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths]
    return {course.id: course for course in sorted(courses, key=lambda course: course.id)}


def _course(table: dict[str, Any]) -> Course:
    return Course(
        id=table["id"],
        title=table["title"],
        description=table["description"],
        requirements=table["requirements"],
        field=table["field"],
        level=table["level"],
        tags=tuple(table["tags"]),
        prerequisites=tuple(table.get("prerequisites", ())),
        opens=table["opens"].timestamp() if "opens" in table else None,
        lessons=tuple(_lesson(lesson) for lesson in table["lessons"]),
        concepts=tuple(_concept(concept_id, concept) for concept_id, concept in table["concepts"].items()),
    )


def _lesson(table: dict[str, Any]) -> Lesson:
    return Lesson(
        id=table["id"],
        kind=table["kind"],
        title=table["title"],
        text=" ".join(table["text"].split()),
        duration=table["minutes"] * 60,
        teaches=tuple(table["teaches"]),
        visible=table.get("visible", True),
    )


def _concept(concept_id: str, table: dict[str, Any]) -> Concept:
    return Concept(
        id=concept_id,
        name=table["name"],
        description=table["description"],
        aliases=tuple(table.get("aliases", ())),
        prerequisites=tuple(table.get("prerequisites", ())),
    )
