"""From a course's tree to a list of resources, each with its place, its restrictions and at most one file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from studypath.data.segments import Segment
from studypath.ingest.lectures.grouping import CAPTIONS, PICTURE, RECORDINGS, Lecture, form_of
from studypath.readers.base import InputFile
from studypath.readers.platforms import ids
from studypath.readers.platforms.courses.gates import Gate, all_of
from studypath.readers.platforms.courses.outline import (
    COURSE,
    DOCUMENT,
    EXERCISE,
    MODULE,
    QUIZ,
    VIDEO,
    Attachment,
    Course,
    CourseFormat,
    Medium,
    Part,
)
from studypath.readers.platforms.courses.pages import segments_of
from studypath.readers.roles import with_roles
from studypath.readers.scratch import Scratch

_KEY = re.compile(r"\b(?:answers|answer key|solutions?)\b|答案", re.I)
_CAPTION = 200
"""A page with fewer characters than this only introduces its recording."""


@dataclass
class Placed:
    part: Part
    whole: str | None
    position: float | None
    gate: Gate
    """With the dates and the withholding of all that it is part of."""
    text: list[Segment]
    lecture: Lecture | None = None
    file: str | None = None


@dataclass
class Export:
    name: str
    format: CourseFormat
    course: Course
    placed: list[Placed]


def place(folder: InputFile, format: CourseFormat, course: Course, scratch: Scratch) -> Export:
    placer = _Placer(folder, course, scratch)
    return Export(folder.name, format, course, list(placer.visit(course.root, None, Gate())))


class _Placer:
    def __init__(self, folder: InputFile, course: Course, scratch: Scratch) -> None:
        self._folder, self._scratch, self._ignored = folder, scratch, course.remainder.ignored
        self._tasks = {part.id for part in _all(course.root) if part.kind in (QUIZ, EXERCISE)}
        self._counts: dict[str | None, int] = {}
        self._offered: set[Attachment] = set()

    def visit(self, part: Part, whole: str | None, above: Gate) -> Iterator[Placed]:
        """Nothing is taken of what is withheld but its title, so no later fault can show it."""
        inherited = Gate(opens=above.opens, closes=above.closes, withheld=above.withheld)
        gate = all_of(part.gate, inherited, Gate(withheld="solutions" if self._is_key(part) else None))
        self._counts[whole] = self._counts.get(whole, 0) + 1
        placed = Placed(part, whole, None if whole is None else float(self._counts[whole]), gate, [])
        extras = []
        if gate.withheld:
            part.description = None
        else:
            placed.text = with_roles(segment for page in part.pages for segment in segments_of(page))
            extras = self._take_media(placed)
        yield placed
        inside = part.kind in (COURSE, MODULE)
        for extra in extras:
            yield from self.visit(replace(extra, gate=Gate() if inside else gate), part.id if inside else whole, gate)
        for inner in part.parts:
            yield from self.visit(inner, part.id, gate)

    def _is_key(self, part: Part) -> bool:
        """A prerequisite only orders things here, so it would not keep learners from the solutions that it guards."""
        guarded = part.gate.negated or any(id in self._tasks for group in part.gate.needs for id in group)
        return guarded and part.kind in (DOCUMENT, VIDEO) and bool(_KEY.search(part.title or ""))

    def _take_media(self, placed: Placed) -> list[Part]:
        """A page is its first recording, and one without text its first file. The others become parts beside it."""
        part, length = placed.part, sum(len(segment.text) for segment in placed.text)
        alone = len(part.media) == 1 and not part.pages
        media = [medium for medium in part.media if self._is_material(medium, alone)]
        playable = [one for one in media if not one.file or self._form(one.file) in RECORDINGS]
        candidates = playable if length else media if len(media) == 1 else []
        own = candidates[0] if candidates and part.kind in (DOCUMENT, VIDEO) else None
        if own:
            self._attach(placed, own, length)
        extras = []
        for medium in (one for one in media if one is not own and one.file not in self._offered):
            name = medium.file.name if medium.file else ids.youtube(medium.url or "") or medium.url
            title = PurePosixPath(medium.file.name).stem.replace("_", " ") if medium.file else medium.title
            url = part.url if medium.file else None
            extras.append(Part(f"{part.id}/{name}", DOCUMENT, title or part.title, url=url, media=[medium]))
            self._offered.update([medium.file] if medium.file else [])
        return extras

    def _is_material(self, medium: Medium, alone: bool) -> bool:
        form = self._form(medium.file) if medium.file else VIDEO
        if not alone and form in ("", PICTURE, CAPTIONS):
            self._ignored["attached pictures, and files of kinds that are not read"] += 1
            return False
        return bool(form)

    def _attach(self, placed: Placed, medium: Medium, length: int) -> None:
        part = placed.part
        captions = tuple(self._input(one) for one in [medium.captions] if one and self._form(one) == CAPTIONS)
        if medium.file:
            file = self._input(medium.file)
            placed.lecture, placed.file = Lecture(file, part.id, captions), medium.file.name
            part.kind = placed.lecture.kind
            return
        placed.lecture = Lecture(captions[0], part.id, captions) if captions else None
        part.kind = VIDEO
        part.url = medium.url if not part.url or length < _CAPTION else part.url
        if (tube := ids.youtube(medium.url or "")) and not (part.start or part.end):
            part.aliases.append(tube)

    def _input(self, attachment: Attachment) -> InputFile:
        suffix = PurePosixPath(attachment.name).suffix
        path = self._scratch.with_suffix(attachment.path, suffix if re.fullmatch(r"\.\w{1,10}", suffix) else "")
        return InputFile(path, f"{self._folder.name}/{attachment.name}", False, (attachment.name,))

    def _form(self, attachment: Attachment) -> str:
        return form_of(self._input(attachment))


def _all(part: Part) -> Iterator[Part]:
    yield part
    for inner in part.parts:
        yield from _all(inner)
