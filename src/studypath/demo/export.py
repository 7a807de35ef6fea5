"""Writes the demo school as plain tables, which double as the example of that format."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from studypath.data.records import Event, Link
from studypath.demo import habits
from studypath.demo.catalogue import Course, load_courses
from studypath.demo.music import write_scores
from studypath.demo.simulation import simulate
from studypath.demo.slides import slide_deck

_Row = Mapping[str, object]

_COLUMNS = {
    "resources": (
        "id",
        "kind",
        "title",
        "duration",
        "level",
        "position",
        "visible",
        "opens",
        "tags",
        "requirements",
        "description",
    ),
    "concepts": ("id", "name", "aliases", "description"),
    "links": ("source", "relation", "target"),
    "events": ("learner", "resource", "time", "action", "progress", "score"),
}


def write_school(folder: Path) -> None:
    """Write resources.csv, concepts.csv, links.csv and events.csv, and courses with files in `music/` and `habits/`.

    The bytes are the same on every run. The folder is created if it is missing, and files with those names
    are replaced.
    """
    courses = load_courses()
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder, "resources", (row for course in courses.values() for row in _resource_rows(course)))
    _write(folder, "concepts", (row for course in courses.values() for row in _concept_rows(course)))
    _write(folder, "links", (_link_row(link) for course in courses.values() for link in _links(course)))
    _write(folder, "events", map(_event_row, simulate(courses)))
    write_music(folder / "music")
    _write_habits(folder / "habits")


def write_music(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    course, *parts = write_scores(folder)
    _write(folder, "resources", [course, *parts], "file")
    _write(folder, "links", (_link_row(Link(part["id"], "part_of", course["id"])) for part in parts))


def _write_habits(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / habits.DECK).write_bytes(slide_deck(habits.SLIDES))
    _write(folder, "resources", habits.RESOURCES, "file")
    _write(folder, "concepts", habits.CONCEPTS)
    _write(folder, "links", map(_link_row, habits.LINKS))


def _write(folder: Path, table: str, rows: Iterable[_Row], *more_columns: str) -> None:
    with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, (*_COLUMNS[table], *more_columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _resource_rows(course: Course) -> Iterator[_Row]:
    shared = {"level": course.level, "opens": _iso_time(course.opens), "tags": ";".join(course.tags)}
    yield {
        **shared,
        "id": course.id,
        "kind": "course",
        "title": course.title,
        "duration": sum(lesson.duration for lesson in course.published_lessons),
        "visible": "true",
        "requirements": course.requirements,
        "description": course.description,
    }
    for position, lesson in enumerate(course.lessons, start=1):
        yield {
            **shared,
            "id": lesson.id,
            "kind": lesson.kind,
            "title": lesson.title,
            "duration": lesson.duration,
            "position": position,
            "visible": "true" if lesson.visible else "false",
            "description": lesson.text,
        }


def _concept_rows(course: Course) -> Iterator[_Row]:
    for concept in course.concepts:
        yield {
            "id": concept.id,
            "name": concept.name,
            "aliases": ";".join(concept.aliases),
            "description": concept.description,
        }


def _links(course: Course) -> Iterator[Link]:
    yield Link(course.id, "in_field", course.field)
    yield from (Link(prerequisite, "prerequisite_of", course.id) for prerequisite in course.prerequisites)
    for lesson in course.lessons:
        yield Link(lesson.id, "part_of", course.id)
        yield from (Link(lesson.id, "teaches", concept) for concept in lesson.teaches)
    for concept in course.concepts:
        yield from (Link(prerequisite, "prerequisite_of", concept.id) for prerequisite in concept.prerequisites)


def _link_row(link: Link) -> _Row:
    return {"source": link.source, "relation": link.relation, "target": link.target}


def _event_row(event: Event) -> _Row:
    return {
        "learner": event.learner,
        "resource": event.resource,
        "time": _iso_time(event.time),
        "action": event.action,
        "progress": event.progress,
        "score": event.score,
    }


def _iso_time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
