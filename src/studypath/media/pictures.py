"""A picture as its embedded caption, the text in it, and a thumbnail."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import unescape
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.data.segments import FIGURE, SCREEN, Content, Segment, UnreadableLecture
from studypath.errors import missing_extra

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = frozenset({".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})

_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "TIFF", "WEBP")
_SIGNATURE = re.compile(rb"BM|GIF8|\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP", re.DOTALL)
_HEAD_BYTES = 262_144
_XMP = re.compile(rb"<dc:(title|description)>\s*<rdf:Alt>\s*<rdf:li[^>]*>([^<]*)")
_DESCRIPTION, _WINDOWS_TITLE, _WINDOWS_COMMENT = 0x010E, 0x9C9B, 0x9C9C
_CAMERA_WORDS = re.compile(r".*\b(digital camera|dsc|created with gimp)\b.*|default|screenshot|\W*", re.IGNORECASE)
_ICON_PIXELS, _ICON_BYTES = 128, 4000
_MOST_PIXELS, _MOST_PAGES, _READ_AT = 80_000_000, 50, 2400
_DAMAGED = "The file is corrupt, cut short, or not a picture."


def picture_readers() -> tuple[bool, bool]:
    """Whether pictures can be opened, and whether their text can be read."""
    return bool(find_spec("PIL")), bool(find_spec("PIL") and find_spec("rapidocr"))


def is_icon(path: Path) -> bool:
    try:
        if not picture_readers()[0]:
            return path.stat().st_size < _ICON_BYTES
        with _opened(path) as picture:
            return max(picture.size) <= _ICON_PIXELS
    except (OSError, UnreadableLecture):
        return False


def read_picture(path: Path, thumbnails: Path) -> Content:
    """A TIFF file may hold several scanned pages."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not _SIGNATURE.match(head):
        raise UnreadableLecture(_DAMAGED)
    captions = {name.decode(): unescape(text.decode(errors="replace")) for name, text in _XMP.findall(head)}
    can_open, can_read = picture_readers()
    shown: list[Segment] = []
    if can_open:
        with _opened(path) as picture:
            captions = _captions(picture) | captions
            shown = list(_pages(picture, thumbnails, can_read))
    captions = {name: " ".join(text.split()) for name, text in captions.items() if not _CAMERA_WORDS.fullmatch(text)}
    caption = Segment(
        FIGURE, " ".join(dict.fromkeys(captions.values())), thumbnail=shown[0].thumbnail if shown else None
    )
    notes = [] if can_read else [str(missing_extra("media", "Reading the text in a picture"))]
    return Content([caption, *(segment for segment in shown if segment.text)], captions.get("title"), notes=notes)


@contextmanager
def _opened(path: Path) -> Iterator["Image"]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            yield picture
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise UnreadableLecture(_DAMAGED) from error


def _too_large() -> UnreadableLecture:
    return UnreadableLecture(f"The picture has more than {_MOST_PIXELS // 10**6} million pixels. Scale it down.")


def _captions(picture: "Image") -> dict[str, str]:
    if picture.width * picture.height > _MOST_PIXELS:
        raise _too_large()
    exif = picture.getexif()
    windows = {
        tag: value.decode("utf-16-le", "replace") for tag in (_WINDOWS_TITLE, _WINDOWS_COMMENT)
        if isinstance(value := exif.get(tag), bytes)
    }  # fmt: skip
    found = {
        "title": picture.info.get("Title") or windows.get(_WINDOWS_TITLE),
        "description": picture.info.get("Description") or windows.get(_WINDOWS_COMMENT) or exif.get(_DESCRIPTION),
    }
    return {name: text.strip("\0") for name, text in found.items() if isinstance(text, str)}


def _pages(picture: "Image", thumbnails: Path, can_read: bool) -> Iterator[Segment]:
    """Each page gives an empty segment with its thumbnail, and then its lines."""
    from PIL import Image, ImageOps

    from studypath.media.ocr import LineReader
    from studypath.media.thumbnails import save_thumbnail, shrink_to_jpeg

    pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if pages > _MOST_PAGES:
        raise UnreadableLecture(f"The picture has more than {_MOST_PAGES} pages. Split it.")
    for page in range(pages):
        picture.seek(page)
        if picture.width * picture.height > _MOST_PIXELS:
            raise _too_large()
        picture.draft("RGB", (_READ_AT, _READ_AT))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
        upright.thumbnail((_READ_AT, _READ_AT))
        # Diagrams are often black on a transparent ground.
        flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
        lines = LineReader().read(flat) if can_read else []
        thumbnail = save_thumbnail(shrink_to_jpeg(flat), thumbnails)
        for text in ("", *(line.text for line in lines if sum(map(str.isalpha, line.text)) > 1)):
            yield Segment(SCREEN, text, page=page + 1 if pages > 1 else None, thumbnail=thumbnail)
