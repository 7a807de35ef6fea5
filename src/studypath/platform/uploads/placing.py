"""Places uploaded lectures in a course. The folders of an archive become modules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

import polars as pl

from studypath.data.segments import Content
from studypath.data.tables import SCHEMAS
from studypath.ingest.lectures.courses import duration_of
from studypath.ingest.lectures.grouping import RECORDINGS, Lecture
from studypath.ingest.lectures.names import is_format_folder, is_part_of_course, order_of, slug, title_of
from studypath.platform.uploads.fence import PART_OF, Fence
from studypath.readers.scratch import ARCHIVE_SUFFIXES
from studypath.store import Writer

_LECTURE_COLUMNS = ("id", "kind", "title", "file", "duration", "position")


def place_lectures(writer: Writer, fence: Fence, contents: Mapping[Lecture, Content]) -> dict[str, Lecture]:
    """Gives each lecture by its id. One that has the name and folder of an earlier one replaces it."""
    places = _places(contents)
    headings = Counter(content.title for content in contents.values())
    last: dict[str, float] = defaultdict(float)
    for part, whole in writer.links(PART_OF):
        if whole in fence.own and part in fence.resources:
            last[whole] = max(last[whole] + 1, fence.resources[part].position or 0)
    rows: dict[str, dict[str, Any]] = {}
    links, placed = [], {}

    def put(whole: str, name: str, **columns: Any) -> str:
        numbered = (f"{whole}/{name}" + f"-{number}" * (number > 1) for number in count(1))
        id = next(id for id in numbered if fence.may_write(id) and id not in placed and id not in fence.admitted)
        if before := fence.resources.get(id):
            columns |= {"title": before.title, "position": before.position}
        elif id not in rows:
            last[whole] += 1
            links.append((id, PART_OF, whole))
        rows.setdefault(id, {"id": id, "position": last[whole]} | columns)
        return id

    for lecture in sorted(contents, key=lambda one: [order_of(name) for name in (*places[one], one.stem)]):
        whole, content = fence.course, contents[lecture]
        for folder in places[lecture]:
            whole = put(whole, slug(folder), kind="module", title=title_of(folder))
        name = slug(lecture.stem) + ("" if lecture.kind in RECORDINGS else lecture.file.path.suffix.lower())
        title = (headings[content.title] == 1 and content.title) or title_of(lecture.stem)
        file, duration = "/".join((*places[lecture], lecture.file.place[-1])), duration_of(lecture.kind, content)
        placed[put(whole, name, kind=lecture.kind, title=title, file=file, duration=duration)] = lecture
    schema = {name: SCHEMAS["resources"][name] for name in _LECTURE_COLUMNS}
    modules = [row for id, row in rows.items() if id not in placed and id not in fence.resources]
    writer.add("resources", pl.DataFrame([*modules, *(rows[id] for id in placed)], schema))
    _link(writer, links)
    return placed


def adopt_loose(writer: Writer, fence: Fence) -> None:
    """A new resource that no link places becomes a part of the course."""
    parts = {part for part, _ in writer.links(PART_OF)}
    _link(writer, [(id, PART_OF, fence.course) for id in fence.admitted if id not in parts and id != fence.course])


def _link(writer: Writer, links: list[tuple[str, str, str]]) -> None:
    writer.add("links", pl.DataFrame(links, dict.fromkeys(("source", "relation", "target"), pl.String), orient="row"))


def _places(lectures: Collection[Lecture]) -> dict[Lecture, tuple[str, ...]]:
    """The folders around each, less archives, folders such as `slides`, and one that stands for the whole course."""
    places = {
        lecture: tuple(
            name
            for name in lecture.file.place[:-1]
            if not (name.lower().endswith(ARCHIVE_SUFFIXES) or is_format_folder(name))
        )
        for lecture in lectures
    }
    tops = {place[0] for place in places.values() if place}
    wrapped = len(tops) == 1 and not is_part_of_course(*tops)
    return {lecture: place[wrapped:] for lecture, place in places.items()}
