"""Folders as courses and modules, with lectures as their leaves."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from studypath.ingest.lectures.grouping import DOCUMENT, Lecture
from studypath.ingest.lectures.names import is_format_folder, is_part_of_course, is_unit, slug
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


def outline(lectures: Sequence[Lecture], origins: Collection[Node]) -> list[Branch]:
    """Each whole comes before its parts."""
    courses = [origin for origin in origins if origin.kind == COURSE]
    folders: dict[Place, Branch] = {}
    branches = []
    for lecture, place in _places(lectures, courses).items():
        whole = None
        for depth in range(1, len(place)):
            if depth > 1 and is_format_folder(place[depth - 1]):
                continue
            if place[:depth] not in folders:
                node = _node(MODULE if whole else COURSE, place[:depth], place[depth - 1], place[0])
                folders[place[:depth]] = Branch(node, whole)
                branches.append(folders[place[:depth]])
            whole = folders[place[:depth]]
        path = _full_path(lecture)
        if whole and path.parts[-len(place) :] == place:
            folders[place[:1]].node.folder = printable(path.parents[len(place) - 2])
        branches.append(Branch(_node(lecture.kind, place, lecture.stem, place[0] if whole else ""), whole, lecture))
    return branches


def _node(kind: str, place: Place, stem: str, course: str) -> Node:
    # Documents keep their suffix, so that a deck and a recording of one name never compete for an id.
    suffix = PurePath(place[-1]).suffix.lower() if kind == DOCUMENT else ""
    id = "/".join(map(slug, (*place[:-1], stem))) + suffix
    return Node(kind, "/".join(place), stem, id, course and slug(course))


def _full_path(lecture: Lecture) -> Path:
    return lecture.file.path.parent.resolve() / lecture.file.path.name


def _places(lectures: Sequence[Lecture], courses: Sequence[Node]) -> dict[Lecture, Place]:
    """The names from each lecture's course down to its file."""
    homes = {Path(course.folder) for course in courses if course.folder}
    known = {course.proposed_id for course in courses}
    places = _unwrapped({lecture: lecture.file.place for lecture in lectures})
    roots: dict[str, list[Place]] = defaultdict(list)
    for place in places.values():
        roots[place[0]].append(place[1:])
    shelves = {root for root, below in roots.items() if slug(root) not in known and _holds_courses(below)}

    for lecture, place in places.items():
        path = _full_path(lecture)
        # A file or subfolder of a stored course, given alone, takes its place in that course.
        if home := next((folder for folder in path.parents[len(place) - 1 :] if folder in homes), None):
            places[lecture] = tuple(map(printable, path.relative_to(home.parent).parts))
        elif place[0] in shelves:
            places[lecture] = place[1:]
    return places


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
