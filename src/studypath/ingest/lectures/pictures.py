"""Which pictures are resources of their own, and which texts are their captions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from studypath.data.segments import FIGURE, Content, Segment
from studypath.ingest.lectures.grouping import DOCUMENT, PICTURE, Lecture
from studypath.media.pictures import PICTURE_SUFFIXES, is_icon
from studypath.readers.lecture_files import MAX_TEXT_BYTES

_PAGES = (".html", ".htm", ".xhtml", ".md", ".markdown")
_ENDING = re.compile("|".join(map(re.escape, PICTURE_SUFFIXES)))
_LONGEST_NAME = 200
_DECORATION = re.compile(
    r"(.*[ _.-])?(logos?|(fav)?icons?|banner|thumb(nail)?s?|avatar|badge)([ _.-].*|\d*)|cover|folder|poster|albumart.*"
    r"|background|assets|static|_static|_images|css|themes?",
    re.IGNORECASE,
)
_CAPTION_BYTES = 600


def with_sidecars(lectures: Sequence[Lecture]) -> list[Lecture]:
    """`violin.jpg.txt`, `violin.caption.txt` or a brief `violin.txt` is the caption of `violin.jpg`."""
    texts = {lecture.file.path: lecture for lecture in lectures if lecture.kind == DOCUMENT}
    sidecars = {}
    for lecture in (lecture for lecture in lectures if lecture.kind == PICTURE):
        path = lecture.file.path
        for name in (f"{path.name}.txt", f"{path.stem}.caption.txt", f"{path.stem}.txt"):
            text = texts.get(path.with_name(name))
            if text and (text.stem != path.stem or text.file.path.stat().st_size <= _CAPTION_BYTES):
                sidecars[lecture] = texts.pop(text.file.path)
                break
    taken = set(sidecars.values())
    kept = (lecture for lecture in lectures if lecture not in taken)
    return [replace(one, captions=(sidecars[one].file,)) if one in sidecars else one for one in kept]


def with_caption(picture: Content, sidecar: Content) -> Content:
    text = " ".join(segment.text for segment in sidecar.segments)
    return replace(
        picture, segments=[Segment(FIGURE, text, thumbnail=picture.segments[0].thumbnail), *picture.segments]
    )


def incidental(lectures: Sequence[Lecture], in_export: bool) -> dict[Lecture, str]:
    """The pictures that serve something else, with the reason. One that is named or captioned never does."""
    pictures = [one for one in lectures if one.kind == PICTURE and not one.file.named and not one.captions]
    others = [one for one in lectures if one.kind != PICTURE] if pictures else []
    shown = _shown([one.file.path for one in others if one.file.path.suffix.lower() in _PAGES], pictures)
    stems = {(one.file.path.parent, one.stem) for one in others if one.kind in ("video", "audio")}
    reasons = {}
    for picture in pictures:
        path = picture.file.path
        if path.name.lower() in shown:
            reasons[picture] = "a picture that belongs to a page"
        elif in_export and not others:
            reasons[picture] = "a picture that no table names"
        elif (path.parent, picture.stem) in stems:
            reasons[picture] = "the cover of a recording"
        elif any(map(_DECORATION.fullmatch, (*picture.file.place[1:-1], picture.stem))) or is_icon(path):
            reasons[picture] = "an icon or decoration"
    return reasons


def _shown(pages: Sequence[Path], pictures: Sequence[Lecture]) -> set[str]:
    """The pictures' names, in lower case, that any of the pages has in a link."""
    names = {picture.file.path.name.lower() for picture in pictures}
    shown = set()
    for page in pages:
        try:
            with page.open("rb") as file:
                text = unquote(unescape(file.read(MAX_TEXT_BYTES).replace(b"\0", b"").decode(errors="replace"))).lower()
        except OSError:
            continue
        for ending in re.finditer(rf"(?:{_ENDING.pattern})\b", text):
            before = text[max(ending.start() - _LONGEST_NAME, 0) : ending.end()]
            shown |= names.intersection(before[mark.end() :] for mark in re.finditer(r"""^|[\s/\\"'(<=\[,]""", before))
    return shown
