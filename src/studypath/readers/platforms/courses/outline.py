"""A course as its export describes it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from studypath.readers.base import InputFile, Skipped
from studypath.readers.platforms.courses.files import Damaged
from studypath.readers.platforms.courses.gates import Gate

COURSE, MODULE, DOCUMENT, VIDEO = "course", "module", "document", "video"
EXERCISE, QUIZ, DISCUSSION, LINK, TOOL = "exercise", "quiz", "discussion", "link", "tool"


class Attachment(NamedTuple):
    path: Path
    name: str
    """Its suffix tells the format, which `path` may not."""


@dataclass
class Medium:
    """A file that a part is or holds, or a recording that it embeds from elsewhere."""

    file: Attachment | None = None
    url: str | None = None
    captions: Attachment | None = None
    title: str | None = None


@dataclass
class Part:
    id: str
    kind: str
    title: str | None = None
    description: str | None = None
    url: str | None = None
    tags: list[str] = field(default_factory=list)
    gate: Gate = field(default_factory=Gate)
    """It holds for its parts too."""
    pages: list[str] = field(default_factory=list)
    """Its text, as HTML."""
    media: list[Medium] = field(default_factory=list)
    duration: float | None = None
    start: float | None = None
    end: float | None = None
    aliases: list[str] = field(default_factory=list)
    parts: list["Part"] = field(default_factory=list)
    stub: bool = False
    """Whether the export only names it, so that what is stored of it must stay."""


@dataclass
class Remainder:
    """What an export holds besides the parts that come through."""

    ignored: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def apart(self) -> Iterator[None]:
        """A damaged part is rejected alone."""
        try:
            yield
        except Damaged as fault:
            self.faults.append(str(fault))


@dataclass
class Course:
    root: Part
    remainder: Remainder
    source: str = ""
    """Tells apart the sites or packages that use the same ids for different things."""
    complete: bool = True
    """Whether what it lacks has been removed from the course."""


@dataclass(frozen=True)
class CourseFormat:
    name: str
    marker: str
    """The file at the top of every such export."""
    sign: bytes
    """A pattern that this file matches."""
    read: Callable[[InputFile], Course | Skipped]
