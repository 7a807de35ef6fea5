"""Plain text. Form feeds part its pages."""

import re
from collections.abc import Iterator

from studypath.data.segments import TEXT, TITLE, Content, Segment
from studypath.readers.documents.blocks import caption_kind, looks_like_code
from studypath.readers.documents.repeats import without_running_text
from studypath.readers.prose import BULLET, WIDE, unwrap, vocabulary, without_bullet

_RULE = re.compile(r"\s*([-=~*_])\1{2,}\s*$")
_FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.M | re.S)
_HEADING = re.compile(r"[^\W_a-z][^=]{0,70}(?<![.,;:!。，；：！])")
_WRAPPED_WIDTH = 45


def parse(text: str) -> Content:
    pages = [page.strip("\n").split("\n") for page in _FENCED.sub("", text).split("\f")]
    if len(pages) > 1:
        marked = [[(line, at in (0, len(page) - 1)) for at, line in enumerate(page)] for page in pages]
        kept = without_running_text(marked, lambda line: (0, line[0].strip()) if line[1] else None)
        pages = [[line for line, _ in page] for page in kept]
    words = vocabulary(line.rstrip() for page in pages for line in page)
    return Content(
        [
            Segment(modality, passage, page=number if len(pages) > 1 else None)
            for number, page in enumerate(pages, 1)
            for modality, passage in _passages(page, words)
            if passage
        ]
    )


def _passages(lines: list[str], words: set[str]) -> Iterator[tuple[str, str]]:
    prose = "\n".join("" if looks_like_code(line) else line.rstrip() for line in _without_listings(lines))
    blocks = [block.split("\n") for block in re.split(r"\n{2,}", prose.strip("\n"))]
    for number, block in enumerate(blocks, 1):
        if len(block) > 1 and _RULE.match(block[1]):
            yield TITLE, unwrap(block[:1])
            block = block[2:]
        elif len(block) == 1 and number < len(blocks) and _HEADING.fullmatch(line := block[0].strip()):
            yield caption_kind(line) or TITLE, unwrap(block)
            continue
        for paragraph in _paragraphs([line for line in block if not _RULE.match(line)]):
            passage = unwrap([without_bullet(paragraph[0]), *paragraph[1:]], words)
            yield caption_kind(passage) or TEXT, passage


def _without_listings(lines: list[str]) -> Iterator[str]:
    """Skips the lines that are indented under a line of code."""
    code_indent = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if code_indent is None or indent <= code_indent:
            code_indent = indent if looks_like_code(line) else None
            yield line


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    paragraph: list[str] = []
    for line in lines:
        if paragraph and (BULLET.match(line) or not (line.lstrip()[:1].islower() or _is_wrapped(paragraph[-1]))):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _is_wrapped(line: str) -> bool:
    width = len(line) + len(re.findall(f"[{WIDE}]", line))
    return width >= _WRAPPED_WIDTH and not line.endswith(tuple(".?!。？！"))
