"""The content of a lecture, in any format, as one timeline of segments."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from studypath.data.records import Resource
from studypath.errors import StudypathError

TITLE, TEXT, SPEECH, SCREEN = "title", "text", "speech", "screen"
"""A heading or slide title; a document's body or a slide's notes; captions or recognised speech; a slide's body."""

FORMULA, CHART, FIGURE, TABLE = "formula", "chart", "figure", "table"
"""Regions of a slide or page. Their text is a caption or what is written in them, and may be empty."""

SCORE, SOUND, LYRICS = "score", "sound", "lyrics"
"""What was found in notation or in a musical recording, put in words; and sung words. They explain no concept."""

LEVEL = "level"
"""The trait that gives a resource its level, unless one is stated."""

REQUIREMENTS = "requirements"
"""What a resource says that its learners should already know."""

DEFINES, EXPLAINS, EXEMPLIFIES, ASKS = "defines", "explains", "exemplifies", "asks"


class Segment(NamedTuple):
    modality: str
    text: str
    start: float | None = None
    """Seconds into the recording."""
    end: float | None = None
    page: int | None = None
    """The page or slide, from 1. In a video, the number of the slide that is showing."""
    role: str | None = None
    """Whether it defines, explains, exemplifies or asks."""
    emphasis: float | None = None
    """From 0 to 1, where 0.5 is the speaker's usual loudness, pitch and pace."""
    thumbnail: str | None = None
    """The name of a picture in the workspace's `thumbnails` folder."""


@dataclass(frozen=True)
class Content:
    """What one file holds."""

    segments: list[Segment]
    title: str | None = None
    duration: float | None = None
    notes: list[str] = field(default_factory=list)
    """What the user should know, such as that a recording is silent."""
    traits: dict[str, Any] = field(default_factory=dict)
    """What it holds besides text, such as a melody, as JSON values by name."""


class UnreadableLecture(StudypathError):
    """A file that is corrupt, encrypted or holds nothing to read. The message gives the cause, without the name."""


def with_text(resource: Resource, segments: Sequence[Segment]) -> Resource:
    """The resource with its lecture's words after its description, for scorers that read text."""
    if not segments:
        return resource
    texts = resource.description, *(segment.text for segment in segments)
    return resource._replace(description="\n".join(filter(None, texts)))


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
