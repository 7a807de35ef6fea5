"""The XML parts of a Word or PowerPoint file, and the drawings that both hold. Pictures are never unpacked."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from studypath.data.segments import CHART, FIGURE, FORMULA, Segment, UnreadableLecture
from studypath.readers.documents.blocks import table_text
from studypath.readers.documents.titles import description
from studypath.readers.lecture_files import over_limit
from studypath.readers.prose import tidy
from studypath.readers.safe_xml import BadXml, parse_xml
from studypath.readers.zips import open_zip, read_member

Element = etree._Element

MAX_XML_BYTES = 50_000_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "The file is encrypted, or in the format of Office 2003. Save a copy with no password, as .pptx or .docx."


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename.lower(): member for member in archive.infolist()}
        self._unpacked = 0

    def xml(self, name: str) -> Element:
        member = self._members.get(name.lower())
        if member is None:
            raise UnreadableLecture(f"The file is damaged: its part {name} is missing.")
        self._unpacked += member.file_size
        if self._unpacked > MAX_XML_BYTES:
            raise over_limit(f"{MAX_XML_BYTES // 10**6} MB of unpacked XML")
        try:
            root = parse_xml(read_member(self._archive, member))
        except BadXml as fault:
            raise UnreadableLecture(f"The file is damaged: its part {name} {fault}.") from None
        # A fallback repeats its neighbour's content for older programs.
        etree.strip_elements(root, "Fallback")
        return root

    def links(self, part: str) -> dict[str, str]:
        """The parts that this one refers to, by the id of the reference and also by its kind."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.xml(listing) if listing.lower() in self._members else ():
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/")
                links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target
        return links

    def main(self, tag: str, program: str) -> tuple[Element, dict[str, str]]:
        name = self.links("").get("officeDocument")
        if name is None or (root := self.xml(name)).tag != tag:
            raise UnreadableLecture(f"The file is a ZIP archive, but not a {program} file.")
        return root, self.links(name)

    def title(self) -> str | None:
        name = self.links("").get("core-properties", "")
        return self.xml(name).findtext("title") if name.lower() in self._members else None

    def drawing(self, element: Element, alt_text: str | None, links: dict[str, str]) -> Segment:
        """A chart with its titles and labels, a SmartArt diagram with its words, or a picture."""
        rows = [[description(alt_text)]]
        chart, diagram = element.find(".//chart"), element.find(".//relIds")
        if name := links.get(attribute(chart, "id") or attribute(diagram, "dm") or ""):
            part = self.xml(name)
            rows += (["".join(text.text or "" for text in paragraph.iter("t"))] for paragraph in part.iter("p"))
            rows.append(list(dict.fromkeys(label.text or "" for label in part.iterfind(".//strCache/pt/v"))))
        return Segment(FIGURE if chart is None else CHART, table_text(rows))


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UnreadableLecture(_ENCRYPTED)
    with open_zip(path) as archive:
        yield Package(archive)


def attribute(element: Element | None, name: str) -> str | None:
    """The value of an attribute that is in a namespace, whichever that is."""
    found = () if element is None else element.items()
    return next((value for key, value in found if key.endswith("}" + name)), None)


def formula(math: Element) -> Segment:
    """An equation, written on one line."""
    return Segment(FORMULA, tidy(_linear(math)))


def _linear(math: Element) -> str:
    if math.tag == "t":
        return math.text or ""
    inner = "".join(map(_linear, math))
    if math.tag == "nary":
        return (attribute(math.find("naryPr/chr"), "val") or "∫") + inner
    if math.tag in ("sup", "sub", "num", "den") and inner:
        mark = {"sup": "^", "sub": "_", "den": "/"}.get(str(math.tag), "")
        return mark + (inner if len(inner) == 1 else f"({inner})")
    return {"d": "({})", "rad": "√({})", "fName": " {} "}.get(str(math.tag), "{}").format(inner)
