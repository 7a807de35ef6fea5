"""The XML of a score, plain or zipped, read without trusting it."""

import re
import zipfile
from pathlib import Path

from lxml import etree

from studypath.data.segments import UnreadableLecture
from studypath.music.scores.draft import check_size
from studypath.readers.lecture_files import over_limit
from studypath.readers.safe_xml import BadXml, parse_xml
from studypath.readers.zips import open_zip, read_member

Element = etree._Element

MAX_XML_BYTES = 40_000_000
STEPS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))

_ROOTS = ("score-partwise", "score-timewise", "mei")
_CONTAINER = "META-INF/container.xml"
_LARGEST_NUMBER = 1e9


def read_markup(path: Path) -> Element:
    """The root of a MusicXML or MEI document, with namespaces taken off its tags."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
    if not zipped:
        _check_bytes(path.stat().st_size)
    root = _unzipped(path) if zipped else _parsed(path.read_bytes())
    if root.tag not in _ROOTS:
        raise UnreadableLecture(f"The file is XML, but not MusicXML or MEI: its root is <{root.tag!s:.40}>.")
    check_size(int(root.xpath("count(//note)")))
    return root


def _unzipped(path: Path) -> Element:
    with open_zip(path) as archive:
        names = archive.namelist()
        listed = _member(archive, _CONTAINER).iter("rootfile") if _CONTAINER in names else ()
        found = [name for name in names if name.endswith((".xml", ".musicxml")) and not name.startswith("META-INF")]
        for name in (*(entry.get("full-path", "") for entry in listed), *found):
            if name in names:
                return _member(archive, name)
    raise UnreadableLecture("The file is a ZIP archive with no score in it.")


def _member(archive: zipfile.ZipFile, name: str) -> Element:
    member = archive.getinfo(name)
    _check_bytes(member.file_size)
    return _parsed(read_member(archive, member))


def _check_bytes(size: int) -> None:
    if size > MAX_XML_BYTES:
        raise over_limit(f"{MAX_XML_BYTES // 10**6} MB of XML")


def _parsed(content: bytes) -> Element:
    try:
        return parse_xml(content)
    except BadXml as fault:
        raise UnreadableLecture(f"The score is damaged or cut short: it {fault}.") from None


def number(text: str | None, element: Element, default: float = 0.0) -> float:
    """The number that `element` gives as `text`."""
    if not text or text.isspace():
        return default
    try:
        if abs(value := float(text)) < _LARGEST_NUMBER:
            return value
    except ValueError:
        pass
    raise damaged(element, f"has {text.strip()[:20]!r} where a number should be")


def damaged(element: Element, fault: str) -> UnreadableLecture:
    return UnreadableLecture(f"The score is damaged: <{element.tag!s}> on line {element.sourceline} {fault}.")


def numbers_in(text: str | None) -> list[int]:
    """As in the bar `12a`, the metre `3+2` or the tempo `c. 60`."""
    return [int(digits) for digits in re.findall(r"\d{1,6}", text or "")]


def words_of(element: Element | None) -> str | None:
    return None if element is None else " ".join("".join(element.itertext()).split())[:200] or None
