"""The main content of a web page."""

import re
from collections.abc import Iterator

from lxml import etree

from studypath.data.segments import FIGURE, FORMULA, TABLE, TEXT, TITLE, Content, Segment, UnreadableLecture
from studypath.readers.documents.blocks import table_text
from studypath.readers.documents.titles import description
from studypath.readers.prose import tidy, unwrap

Element = etree._Element

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = {
    *_HEADINGS,
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "section", "article", "main", "aside", "header"),
    *("body", "details", "summary", "hr", "table", "caption", "tr", "td", "th", "figure", "figcaption", "center"),
}
_FURNITURE_TAGS = {
    *("head", "title", "script", "style", "noscript", "template", "nav", "footer", "menu", "dialog", "button"),
    *("select", "textarea", "iframe", "object", "video", "audio", "canvas", "pre", "del", "s", "strike", "rt", "rp"),
}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu", "toolbar"}
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top)[-_])?(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|toc|pagination)"
    r"|site-header|cookie[-_](?:banner|notice|consent|bar)|skip-link|headerlink|footnote-(?:back)?ref|mw-editsection"
    r"|hidden|hide|d-none|sr-only|visually-hidden|screenreader-only|accesshide",
    re.I,
)
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:opacity|font-size)\s*:\s*0(?:px|pt|em)?\s*(?:[;!]|$)"
    r"|(?:left|text-indent)\s*:\s*-\d{4}",
    re.I,
)
_TEX = re.compile(r"\$\$([^$]{1,2000})\$\$|\\\[((?:[^\\]|\\[^][]){1,2000})\\\]|\\\(((?:[^\\]|\\[^()]){1,2000})\\\)")
_LINE_BREAK = "\u2028"


def parse(text: str) -> Content:
    # The HTML parser knows no document types, so it has no entities to resolve.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    if root is None:
        return Content([])
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise UnreadableLecture("The page is damaged: its tags are nested too deeply.")
    title = re.split(r" [|·–—] ", root.findtext(".//head/title") or "")[0]
    _strip_furniture(root)
    mains = [main for main in root.iter() if main.tag == "main" or main.get("role") == "main"]
    return Content(list(_segments(mains[0] if len(mains) == 1 else root)), title)


def _strip_furniture(root: Element) -> None:
    hidden = _hidden_by_style_sheets(root)
    walk = etree.iterwalk(root, events=("start",))
    doomed = []
    for _, element in walk:
        if element.tag == "script" and element.get("type", "").startswith("math/tex"):
            element.tag = "math"
        elif element.tag not in ("html", "body") and _is_furniture(element, hidden):
            doomed.append(element)
            walk.skip_subtree()
    for element in doomed:
        element.clear(keep_tail=True)
        element.tag = "div" if element.tag in _BLOCKS or element.tag in ("pre", "nav", "footer") else "span"


def _hidden_by_style_sheets(root: Element) -> set[str]:
    """The selectors of the page's own rules that always hide; those under @media apply only at times."""
    selectors: set[str] = set()
    for sheet in root.iter("style"):
        depth, opening = 0, ""
        for text, brace in re.findall(
            r"([^{}]*)([{}]|$)", re.sub(r"/\*.*?(?:\*/|$)", "", sheet.text or "", flags=re.S)
        ):
            depth += 1 if brace == "{" else -1
            if brace == "{":
                opening = text
            elif depth == 0 and sheet.get("media") != "print" and _HIDING.search(text):
                selectors.update(map(str.strip, opening.split(",")))
    return selectors


def _is_furniture(element: Element, hidden: set[str]) -> bool:
    tag, classes, name = str(element.tag), element.get("class", "").split(), element.get("id", "")
    selectors = [f"#{name}", *(f".{each}" for each in classes)]
    # Site generators name a section after its heading, which may well be "Navigation".
    names = classes if tag in (*_HEADINGS, "section") or "section" in classes else [name, *classes]
    return (
        tag in _FURNITURE_TAGS
        or element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or element.get("role") in _FURNITURE_ROLES
        or bool(_HIDING.search(element.get("style", "")))
        or any(selector in hidden or tag + selector in hidden for selector in selectors)
        or any(map(_FURNITURE_NAME.fullmatch, names))
        or (tag == "header" and next(element.iter(*_HEADINGS), None) is None)
        or (tag in ("ul", "ol") and _only_links_within_site(element))
    )


def _only_links_within_site(items: Element) -> bool:
    links = items.findall("li/a")
    return (
        len(links) == len(items) > 1
        and not any("//" in link.get("href", "") for link in links)
        and not any(text and text.strip() for text in (*(item.text for item in items), *(a.tail for a in links)))
    )


def _segments(root: Element) -> Iterator[Segment]:
    """Regions within a paragraph follow it, so that they do not cut its sentences."""
    text: list[str] = []
    regions: list[Segment] = []
    heading: Element | None = None
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS or element is root:
            yield from _paragraphs("".join(text), TEXT if heading is None else TITLE)
            yield from regions
            text, regions = [], []
        if event == "end":
            heading = None if element is heading else heading
            text.append(element.tail or "")
        elif region := _region(element):
            walk.skip_subtree()
            if region.modality == FORMULA and _is_symbol(region.text):
                text.append(region.text)
            else:
                regions.append(region)
        else:
            heading = element if element.tag in _HEADINGS else heading
            text.append(_LINE_BREAK if element.tag == "br" else element.text or "")


def _paragraphs(text: str, modality: str) -> Iterator[Segment]:
    formulas = []

    def lift(found: re.Match[str]) -> str:
        formula = tidy(found[found.lastindex or 0])
        if _is_symbol(formula):
            return formula
        formulas.append(Segment(FORMULA, formula))
        return " "

    # A break before a lower-case word only wraps a sentence.
    prose = _TEX.sub(lift, text)
    for part in [prose] if modality == TITLE else re.split(rf"{_LINE_BREAK}(?![ \n]*[a-z])", prose):
        if any(map(str.isalnum, passage := unwrap(part.splitlines()))):
            yield Segment(modality, passage)
    yield from formulas


def _is_symbol(formula: str) -> bool:
    """A lone variable is part of its sentence, as in "k-means"."""
    return len(formula) <= 2


def _region(element: Element) -> Segment | None:
    if element.tag == "math" or "math" in element.get("class", "").split():
        source = element.get("alttext") or element.findtext(".//annotation") or _text(element)
        return Segment(FORMULA, re.sub(r"^\\[\[(] ?| ?\\[\])]$", "", tidy(source)))
    if element.tag in ("img", "svg"):
        return Segment(
            FIGURE, description(element.get("alt") or element.get("aria-label") or element.findtext("title"))
        )
    if element.tag == "figure" and next(element.iter("table", "blockquote"), None) is None:
        captions = [_text(caption) for caption in element.iter("figcaption")]
        alternatives = [description(image.get("alt")) for image in element.iter("img")]
        return Segment(FIGURE, "\n".join(dict.fromkeys(filter(None, captions + alternatives))))
    if element.tag == "table" and _holds_data(element):
        rows = ([_text(cell) for cell in row] for row in element.iter("tr"))
        return Segment(TABLE, table_text([map(_text, element.findall("caption")), *rows]))
    return None


def _holds_data(table: Element) -> bool:
    """Older pages use tables for layout."""
    nested = next(table.iterdescendants("table", *_HEADINGS), None)
    return table.get("role") != "presentation" and nested is None and len(table.findall(".//tr")) > 1


def _text(element: Element) -> str:
    parts = []
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        parts.append(" " if inner.tag in _BLOCKS or inner.tag == "br" else "")
        parts.append((inner.text if event == "start" else None if inner is element else inner.tail) or "")
    return tidy("".join(parts))
