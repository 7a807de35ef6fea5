"""The text and the media of the HTML that courses are written in."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from lxml import etree

from studypath.data.segments import FIGURE, Segment, UnreadableLecture
from studypath.readers.documents import html
from studypath.readers.platforms import ids
from studypath.readers.platforms.courses.files import Element
from studypath.readers.platforms.courses.outline import Attachment, Medium, Part

Finder = Callable[[str], Attachment | None]
"""The file of the export that an address in a page stands for, if learners may have it."""

_ANSWERS = re.compile(r"(?:^|\s)(?:[\w-]+[-_])?(?:solution|answer|spoiler|instructor-only|staff-only)s?(?:\s|$)", re.I)
_PLAYERS = re.compile(
    r"vimeo\.com/(?:video/)?\d|panopto\.\w+/|kaltura\.com/|wistia\.\w+/|dailymotion\.com/|bilibili\.com/"
    r"|/media_(?:objects|attachments)_iframe/|\.(?:mp4|m4v|mov|webm|ogv|m3u8)(?:$|[?#])",
    re.I,
)


def web_address(text: object) -> str | None:
    """Only an address that a browser may safely be sent to."""
    address = re.sub("^//", "https://", str(text or "").strip())
    try:
        return address if urlsplit(address).scheme in ("http", "https") and address.isprintable() else None
    except ValueError:
        return None


def video_address(text: str) -> str | None:
    address = web_address(text)
    if address and (id := ids.youtube(address)):
        return f"https://www.youtube.com/watch?v={id.removeprefix('youtube:')}"
    return address if address and _PLAYERS.search(address) else None


def tree_of(page: str) -> Element:
    # The HTML parser knows no document types, so it has no entities to resolve.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(page.encode(errors="ignore"), parser) if page.strip() else None
    if root is None:
        return etree.Element("html")
    for element in list(root.iter(etree.Element)):
        if element.tag == "solution" or (element.tag != "body" and _ANSWERS.search(element.get("class", ""))):
            element.clear(keep_tail=True)
    return root


def segments_of(page: str) -> list[Segment]:
    try:
        segments = html.parse(etree.tostring(tree_of(page), encoding="unicode", method="html")).segments
    except UnreadableLecture:
        return []
    return [segment for segment in segments if segment.text]


def plain(page: str | None) -> str | None:
    return "\n".join(one.text for one in segments_of(page or "") if one.modality != FIGURE) or None


def add_page(part: Part, page: str | None, find: Finder) -> None:
    """With the recordings that it embeds and the files that it links to."""
    if page:
        part.pages.append(page)
        add_media(part, page, find)


def add_media(part: Part, page: str | None, find: Finder) -> None:
    for element in tree_of(page or "").iter("video", "audio", "iframe", "embed", "object", "a"):
        sources = (one.get(key) for one in (element, *element.iter("source")) for key in ("src", "href", "data"))
        addresses = list(filter(None, sources))
        file = next(filter(None, map(find, addresses)), None)
        # A link to a video elsewhere is only a reference, unless it shows its own address, which platforms embed.
        shown = element.tag != "a" or bool(video_address(element.text or ""))
        url = next(filter(None, map(video_address, addresses)), None) if shown and not file else None
        if (file or url) and all((known.file, known.url) != (file, url) for known in part.media):
            tracks = sorted(element.iter("track"), key=lambda track: not track.get("srclang", "en").startswith("en"))
            captions = next(filter(None, (find(track.get("src", "")) for track in tracks)), None)
            part.media.append(Medium(file, url, captions, element.get("title") if url else None))
