"""Word documents. Headers, footers and comments are in other parts, which are never opened."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from studypath.data.segments import FIGURE, TABLE, TEXT, TITLE, Content, Segment
from studypath.readers.documents.blocks import MONOSPACE, caption_kind, looks_like_code, table_text
from studypath.readers.documents.office import Element, Package, attribute, formula, open_package
from studypath.readers.prose import unwrap, without_bullet

# Built-in styles keep their English names in every language.
_HEADING_STYLE = re.compile(r"title|heading \d")
_CODE_STYLE = re.compile(r"code|preformatted|verbatim|macro")
_FURNITURE_STYLE = re.compile(r"toc|table of|index|header$|footer$")
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MAX_HEADING_CHARS = 80


class _Format(NamedTuple):
    name: str = ""
    heading: bool = False
    hidden: bool = False
    bold: bool = False
    code: bool = False


def read(path: Path) -> Content:
    with open_package(path) as package:
        document, links = package.main("document", "Word")
        segments = list(_Body(package, links, document).segments(document))
        return Content(segments, package.title())


class _Body:
    def __init__(self, package: Package, links: dict[str, str], document: Element) -> None:
        self._package, self._links = package, links
        self._styles: dict[str | None, _Format] = {}
        if "styles" in links:
            self._read_styles(package.xml(links["styles"]))
        self._page, self._page_is_blank = 1, True

    def _read_styles(self, sheet: Element) -> None:
        styles = {attribute(style, "styleId"): style for style in sheet.iter("style")}
        for key, style in styles.items():
            lineage = [style]
            while len(lineage) < 10 and (base := _value(lineage[-1], "basedOn")) in styles:
                lineage.append(styles[base])
            form = _Format()
            for ancestor in reversed(lineage):
                name = (_value(ancestor, "name") or "").lower()
                heading = form.heading or bool(_HEADING_STYLE.fullmatch(name))
                code = form.code or bool(_CODE_STYLE.search(name))
                form = _formatted(form._replace(name=name, heading=heading, code=code), ancestor, name != "normal")
            self._styles[key] = form

    def segments(self, container: Element) -> Iterator[Segment]:
        for child in container:
            if child.tag == "p":
                yield from self._paragraph(child)
            elif child.tag == "tbl" and len(child.findall("tr")) > 1:
                rows = [[list(self.segments(cell)) for cell in row.findall("tc")] for row in child.findall("tr")]
                if first := next((cell[0] for row in rows for cell in row if cell), None):
                    cells = ([" ".join(segment.text for segment in cell) for cell in row] for row in rows)
                    yield Segment(TABLE, table_text(cells), page=first.page)
            elif child.tag not in ("del", "moveFrom"):
                yield from self.segments(child)

    def _paragraph(self, paragraph: Element) -> Iterator[Segment]:
        style = _formatted(self._styles.get(_value(paragraph, "pPr/pStyle"), _Format()), paragraph)
        if _switch(paragraph, "pPr/pageBreakBefore", False):
            self._turn_page()
        parts: list[tuple[str, _Format]] = []
        regions: list[Segment] = []
        page = None
        for item, form in self._items(paragraph, style):
            if item.tag == "lastRenderedPageBreak" or (item.tag == "br" and attribute(item, "type") == "page"):
                self._turn_page()
            elif item.tag in ("t", "oMath", "drawing", "pict", "object"):
                page, self._page_is_blank = page or self._page, False
                regions += self._regions(item)
            parts.append((item.text or "" if item.tag == "t" else _CHARACTERS.get(str(item.tag), ""), form))
        if paragraph.find("pPr/sectPr") is not None and _value(paragraph, "pPr/sectPr/type") != "continuous":
            self._turn_page()
        text = unwrap("".join(text for text, _ in parts).split("\n"))
        if modality := _modality(text, style, [form for text, form in parts if text.strip()]):
            yield Segment(modality, without_bullet(text) if modality == TEXT else text, page=page)
        yield from (region._replace(page=page) for region in regions)

    def _items(self, parent: Element, style: _Format) -> Iterator[tuple[Element, _Format]]:
        """The visible contents of a paragraph's runs, with tracked changes accepted."""
        for child in parent:
            if child.tag == "r":
                own = self._styles.get(_value(child, "rPr/rStyle"), style)
                form = _formatted(own._replace(hidden=own.hidden or style.hidden), child)
                if not form.hidden:
                    yield from ((item, form) for item in (*child, *child.findall("AlternateContent/Choice/*")))
            elif child.tag == "oMath":
                yield child, style
            elif child.tag not in ("del", "moveFrom", "pPr"):
                yield from self._items(child, style)

    def _regions(self, item: Element) -> list[Segment]:
        if item.tag == "t":
            return []
        if item.tag == "oMath":
            return [formula(item)]
        if item.find("*/docPr[@hidden='1']") is not None:
            return []
        if item.find(".//txbxContent") is not None:
            return list(self.segments(item))
        about = item.find("*/docPr")
        return [self._package.drawing(item, None if about is None else about.get("descr"), self._links)]

    def _turn_page(self) -> None:
        # Word marks a forced break twice: where it was asked for, and where the page was laid out.
        self._page += not self._page_is_blank
        self._page_is_blank = True


def _modality(text: str, style: _Format, runs: list[_Format]) -> str | None:
    if not any(map(str.isalnum, text)) or _FURNITURE_STYLE.match(style.name):
        return None
    if style.heading:
        return TITLE
    if looks_like_code(text) or all(run.code for run in runs):
        return None
    if kind := caption_kind(text) or (FIGURE if style.name == "caption" else None):
        return kind
    bold_line = all(run.bold for run in runs) and len(text) <= _MAX_HEADING_CHARS and text[-1] not in ".!。！"
    return TITLE if bold_line else TEXT


def _formatted(base: _Format, element: Element, font_tells: bool = True) -> _Format:
    """`base` with what a style, paragraph or run sets itself."""
    level, font = _value(element, "pPr/outlineLvl"), attribute(element.find("rPr/rFonts"), "ascii")
    return base._replace(
        heading=base.heading if level is None else level != "9",
        hidden=_switch(element, "rPr/vanish", base.hidden),
        bold=_switch(element, "rPr/b", base.bold),
        code=bool(MONOSPACE.search(font)) if font and font_tells else base.code,
    )


def _switch(element: Element, path: str, default: bool) -> bool:
    return default if element.find(path) is None else _value(element, path) not in ("0", "false", "off")


def _value(element: Element, path: str) -> str | None:
    return attribute(element.find(path), "val")
