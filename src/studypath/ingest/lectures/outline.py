"""Folders as courses and modules, with lectures as their leaves."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from studypath.ingest.lectures.grouping import DOCUMENT, LYRICS, PICTURE, PIECE, Lecture
from studypath.ingest.lectures.names import is_format_folder, is_part_of_course, is_unit, slug
from studypath.ingest.lectures.namesakes import Course, Courses
from studypath.readers.finding import printable
from studypath.readers.scratch import without_archive_suffix

COURSE, MODULE = "course", "module"

Place = tuple[str, ...]


@dataclass
class Node:
    """A course, module or lecture as its folder shows it. The store keeps the latest of each, as its origin."""

    kind: str
    file: str
    """The path from the course's folder, that included."""
    stem: str
    proposed_id: str
    course: str = ""
    """The proposed id of its course. Empty for a lecture outside any."""
    folder: str = ""
    """Where a course lies on this machine, unless in an archive."""
    sources: list[str] = field(default_factory=list)
    """The folders and archives that a course has been read from."""
    digest: str = ""
    heading: str | None = None
    duration: float | None = None
    id: str = ""
    whole: str | None = None
    given: dict[str, Any] = field(default_factory=dict)
    """The columns last written. A stored value that differs is a teacher's."""


@dataclass
class Branch:
    node: Node
    whole: "Branch | None"
    lecture: Lecture | None = None


def outline(digests: Mapping[Lecture, str], origins: Collection[Node]) -> list[Branch]:
    """Each whole comes before its parts. Copies of one file of a course share a node."""
    places, sources = _places(list(digests), [origin for origin in origins if origin.kind == COURSE])
    courses = _courses(places, sources, digests, origins)
    folders: dict[tuple[str, Place], Branch] = {}
    files: dict[tuple[str, Place], Node] = {}
    branches = []
    for lecture, place in places.items():
        whole, course = None, courses.get(lecture)
        key = course.key if course else ""
        for depth in range(1, len(place)):
            if depth > 1 and is_format_folder(place[depth - 1]):
                continue
            if (at := (key, place[1:depth])) not in folders:
                folders[at] = Branch(_node(MODULE if whole else COURSE, place[:depth], place[depth - 1], key), whole)
                branches.append(folders[at])
            whole = folders[at]
        node = _node(lecture.kind, place, lecture.stem, key)
        if course:
            top, path = folders[key, ()].node, _full_path(lecture)
            top.sources = course.sources
            if path.parts[-len(place) :] == place:
                top.folder = printable(path.parents[len(place) - 2])
            node = files.setdefault((key, place[1:]), node)
        branches.append(Branch(node, whole, lecture))
    return branches


def files_on_disk(origins: Mapping[str, Any]) -> dict[str, str]:
    """The full path of each stored lecture whose course was read from a folder."""
    nodes = [Node(**origin) for origin in origins.values()]
    homes = {node.course: Path(node.folder) for node in nodes if node.folder}
    return {
        node.id: str(homes[node.course].joinpath(*node.file.split("/")[1:]))
        for node in nodes
        if node.digest and node.course in homes
    }


def _courses(
    places: Mapping[Lecture, Place], sources: Mapping[Lecture, str], digests: Mapping[Lecture, str],
    origins: Collection[Node],
) -> dict[Lecture, Course]:  # fmt: skip
    stored = {
        node.course: Course(node.course, slug(node.stem), node.sources) for node in origins if node.kind == COURSE
    }
    for node in origins:
        if node.course and node.digest:
            stored[node.course].digests.add(node.digest)
    held: dict[tuple[str, str], set[str]] = defaultdict(set)
    for lecture, source in sources.items():
        held[source, places[lecture][0]].add(digests[lecture])
    known = Courses(stored.values())
    found = {folder: known.at(*folder, files) for folder, files in held.items()}
    return {lecture: found[source, places[lecture][0]] for lecture, source in sources.items()}


def _node(kind: str, place: Place, stem: str, course: str) -> Node:
    # All but recordings keep their suffix, so that a deck and a recording of one name never compete for an id.
    suffix = PurePath(place[-1]).suffix.lower() if kind in (DOCUMENT, PIECE, LYRICS, PICTURE) else ""
    names = [slug(name) for name in (*place[:-1], stem)]
    return Node(kind, "/".join(place), stem, "/".join([course or names[0], *names[1:]]) + suffix, course)


def _full_path(lecture: Lecture) -> Path:
    return lecture.file.path.parent.resolve() / lecture.file.path.name


def _places(lectures: Sequence[Lecture], courses: Sequence[Node]) -> tuple[dict[Lecture, Place], dict[Lecture, str]]:
    """The names from each lecture's course down to its file, and where that course was found, if it has one."""
    homes = {Path(course.folder) for course in courses if course.folder}
    known = {slug(course.stem) for course in courses}
    places = _unwrapped({lecture: lecture.file.place for lecture in lectures})
    roots: dict[str, list[Place]] = defaultdict(list)
    # A picture beside a row of courses does not make them one course.
    taught = {place[0] for lecture, place in places.items() if lecture.kind != PICTURE}
    for lecture, place in places.items():
        if lecture.kind != PICTURE or place[0] not in taught:
            roots[place[0]].append(place[1:])
    shelves = {root for root, below in roots.items() if slug(root) not in known and _holds_courses(below)}

    sources = {}
    for lecture, place in places.items():
        path = _full_path(lecture)
        # A file or subfolder of a stored course, given alone, takes its place in that course.
        if home := next((folder for folder in path.parents[len(place) - 1 :] if folder in homes), None):
            places[lecture] = tuple(map(printable, path.relative_to(home.parent).parts))
            sources[lecture] = printable(home)
        elif len(place) == 2 and place[0] in shelves:
            places[lecture] = place[1:]
        elif len(place) > 1:
            place = places[lecture] = place[1:] if place[0] in shelves else place
            # A file's name leads through its archive, whereas its path differs with each unpacking.
            sources[lecture] = printable(os.path.realpath(Path(lecture.file.name).absolute().parents[len(place) - 2]))
    return places, sources


def _unwrapped(places: dict[Lecture, Place]) -> dict[Lecture, Place]:
    """An archive stands for the one folder that it holds, else for a folder of its own name."""
    entries: dict[Place, set[str]] = defaultdict(set)
    for place in places.values():
        for depth in range(1, len(place)):
            entries[place[:depth]].add(place[depth])

    def names(place: Place) -> Iterable[str]:
        for depth, name in enumerate(place[:-1], 1):
            bare, inner = without_archive_suffix(name), place[depth]
            holds_one_folder = len(entries[place[:depth]]) == 1 and depth < len(place) - 1
            if not (bare != name and holds_one_folder and (inner == bare or not is_part_of_course(inner))):
                yield bare
        yield place[-1]

    return {lecture: tuple(names(place)) for lecture, place in places.items()}


def _holds_courses(places: Sequence[Place]) -> bool:
    """True of a folder with no lectures of its own, most of whose subfolders are not named as parts of a course."""
    if any(len(place) < 2 for place in places):
        return False
    subfolders = {place[0] for place in places}
    # `01 Python/Week 1` is a numbered course.
    with_units = {top for top, below, *rest in places if rest and is_unit(below) and top[0].isdigit()}
    return 2 * sum(map(is_part_of_course, subfolders - with_units)) < len(subfolders)
