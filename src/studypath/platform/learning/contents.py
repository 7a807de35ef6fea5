"""What a learner may have of a resource's file. Speaker notes and answers are never part of it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

from studypath.data.records import Resource
from studypath.data.segments import LYRICS, SCORE, SOUND, SPEECH, TITLE, Segment
from studypath.data.withholding import readable
from studypath.ingest.lectures.locating import located
from studypath.media import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from studypath.music.scores import SCORE_SUFFIXES
from studypath.platform.errors import NotFound
from studypath.platform.learning.outlook import Outlook
from studypath.store import locations
from studypath.store.catalogue import find_resources

Form = Literal["video", "audio", "pages", "picture", "score", "text"]

_PICTURES = {".bmp": "bmp", ".gif": "gif", ".jpeg": "jpeg", ".jpg": "jpeg", ".png": "png", ".webp": "webp"}
_FORMS: dict[str, Form] = {
    **dict.fromkeys(VIDEO_SUFFIXES, "video"),
    **dict.fromkeys(AUDIO_SUFFIXES, "audio"),
    **dict.fromkeys((*_PICTURES, ".tif", ".tiff"), "picture"),
    **dict.fromkeys((*SCORE_SUFFIXES, ".xml"), "score"),
    ".pdf": "pages",
    ".md": "text",
    ".markdown": "text",
    ".txt": "text",
}
"""PowerPoint, Word and HTML files are never handed out: they hold notes, comments and hidden parts."""

_SUBTYPES = {
    **_PICTURES, ".mp4": "mp4", ".m4v": "mp4", ".mov": "mp4", ".m4a": "mp4", ".webm": "webm", ".mkv": "webm",
    ".ogv": "ogg", ".ogg": "ogg", ".oga": "ogg", ".opus": "ogg", ".mp3": "mpeg", ".aac": "aac", ".flac": "flac",
    ".wav": "wav",
}  # fmt: skip
_USUAL_CUE_SECONDS = 5


@dataclass(frozen=True)
class Contents:
    resource: Resource
    segments: list[Segment]
    path: Path | None
    holds_closed_clips: bool = False
    """The file is a recording, of which another part is closed to the viewer."""

    @staticmethod
    def of(outlook: Outlook, id: str) -> "Contents":
        outlook.number(id)
        store = outlook.library.store
        with store.database.connection() as connection:
            resource = find_resources(connection, [id])[id]
            others = find_resources(connection, locations.sharing(connection, resource)) if _is_clip(resource) else {}
        opened = {one.id for one in others.values() if outlook.shows(one.id) and not _is_withheld(one)}
        closed = len(opened) < len(others) and all(_is_clip(others[one]) for one in opened)
        return Contents(resource, store.segments(id), located(store, resource), closed)

    @cached_property
    def shown(self) -> list[Segment]:
        return list(readable(self.resource, self.segments))

    @property
    def passages(self) -> list[Segment]:
        return [one for one in self.shown if one.text.strip() and one.modality not in (SCORE, SOUND)]

    @cached_property
    def form(self) -> Form | None:
        """Of the file, if any of it may be shown. That of a quiz or an answer key may not."""
        if self.path is None or self.holds_closed_clips or _is_withheld(self.resource):
            return None
        return _FORMS.get(self.path.suffix.lower())

    @property
    def media_type(self) -> str | None:
        """For a file that a browser can play or show and that runs no script."""
        subtype = _SUBTYPES.get(self.path.suffix.lower()) if self.path and self.downloadable else None
        return subtype and f"{'image' if self.form == 'picture' else self.form}/{subtype}"

    @property
    def downloadable(self) -> bool:
        """A recording is played whole, even where its speaker gives an answer."""
        return self.form in ("video", "audio") or (self.form is not None and self.shown == self.segments)

    def file(self) -> Path:
        if self.path is None or not self.downloadable:
            raise NotFound("That resource has no file that learners may have.")
        return self.path

    @cached_property
    def pictured(self) -> set[int]:
        """The pages of a PDF from which nothing is withheld. One without text goes as the one before it."""
        whole, shown, pages, clear = by_page(self.segments), by_page(self.shown), set(), True
        for page in range(1, max(whole, default=0) + 1) if self.form == "pages" else ():
            if clear := whole[page] == shown[page] if page in whole else clear:
                pages.add(page)
        return pages

    @property
    def spoken(self) -> list[Segment]:
        return [one for one in self.passages if one.modality in (SPEECH, LYRICS) and one.start is not None]

    def captions(self) -> str:
        """As WebVTT."""
        cues = ["WEBVTT\n"]
        for one, following in pairwise([*self.spoken, Segment(SPEECH, "")]):
            start = one.start or 0
            end = one.end or following.start or start + _USUAL_CUE_SECONDS
            text = " ".join(one.text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            cues.append(f"{_stamp(start)} --> {_stamp(end)}\n{text}\n")
        return "\n".join(cues)


def _is_clip(resource: Resource) -> bool:
    return bool(resource.start) or resource.end is not None


def _is_withheld(resource: Resource) -> bool:
    return not any(readable(resource, [Segment(TITLE, "")]))


def by_page(segments: list[Segment]) -> defaultdict[int, list[Segment]]:
    """Those with no page are under 0."""
    pages = defaultdict(list)
    for segment in segments:
        pages[segment.page or 0].append(segment)
    return pages


def _stamp(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"
