"""PDF documents and slides: from placed lines to headings and paragraphs. Pages wider than high are slides."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from studypath.data.segments import FIGURE, FORMULA, SCREEN, TABLE, TEXT, TITLE, Content, Segment, UnreadableLecture
from studypath.readers.documents.blocks import caption_kind, looks_like_code, table_text
from studypath.readers.documents.pdf_lines import Line, Page, read_pages
from studypath.readers.documents.pdf_tags import ARTIFACT
from studypath.readers.documents.repeats import MARGIN, without_build_ups, without_running_text
from studypath.readers.prose import BULLET, HAN, unwrap, vocabulary, without_bullet

_HEADING_SCALE = 1.12
_MAX_HEADING_CHARS = 150
_WORD = re.compile(rf"(?!log|exp|max|min|sin|cos|arg|lim)(?<![^\W\d_])[^\W\d_{HAN}]{{3,}}|[{HAN}]{{2}}")
_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){5}\s*[\divx]+$")
_SENTENCE_ENDS = tuple(".?!:。？！：")


def read(path: Path) -> Content:
    pages, title = read_pages(path)
    _check_legible(pages)
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    pages = _body_only(pages, body_size)
    words = vocabulary(line.text for page in pages for line in page.lines)
    slides = 2 * sum(page.width > page.height for page in pages) > len(pages)
    read_page = _slide if slides else _document_page
    passages = [
        [Segment(modality, text, page=page.number) for modality, text in read_page(page, body_size, words)]
        + [Segment(*figure, page=page.number) for figure in page.figures or [(FIGURE, "")] * page.only_pictures]
        for page in pages
    ]
    pictures = sum(page.only_pictures for page in pages)
    notes = [f"Pages with only pictures were not read: {pictures} of {len(pages)}."] * bool(pictures)
    return Content(without_build_ups(passages) if slides else _across_pages(passages, words), title, notes=notes)


def _check_legible(pages: list[Page]) -> None:
    text = "".join(line.text for page in pages for line in page.lines)
    if len(re.findall("[\0-\x1f\ue000-\uf8ff\ufffd]", text)) > 0.3 * len(text):
        raise UnreadableLecture("The PDF's fonts do not say which letters they draw. Run text recognition (OCR).")


def _body_only(pages: list[Page], body_size: float) -> list[Page]:
    """Without running text, tables of contents and code."""
    lines = [line for page in pages for line in page.lines]
    typewritten = sum(line.code for line in lines) > 0.9 * len(lines)

    def margin_text(placed: tuple[Line, Page, float]) -> tuple[int, str] | None:
        line, page, largest = placed
        depth = line.baseline / page.height
        # Slides that build up repeat their title and their last bullet, and both may reach into a margin.
        prominent = line.size == largest if depth < 0.5 else line.size >= body_size and depth < 0.94
        if (prominent and page.width > page.height) or not _in_margin(line, page):
            return None
        return round(depth * 25), line.text

    def is_prose(line: Line, page: Page) -> bool:
        code = (line.code and not typewritten) or looks_like_code(line.text)
        furniture = line.tag == ARTIFACT and _in_margin(line, page)
        return not code and not furniture and not _CONTENTS_ENTRY.search(line.text[-30:])

    largest = [max((line.size for line in page.lines), default=0) for page in pages]
    placed = [[(line, page, size) for line in page.lines] for page, size in zip(pages, largest, strict=True)]
    cleared = []
    for page, kept in zip(pages, without_running_text(placed, margin_text), strict=True):
        body = [line for line, _, _ in kept]
        # A short chapter's header hardly repeats, but it stands beside the page number.
        running = {round(line.baseline) for line in set(page.lines) - set(body)}
        body = [line for line in body if line.size > body_size or round(line.baseline) not in running]
        cleared.append(page._replace(lines=[line for line in body if is_prose(line, page)]))
    return cleared


def _in_margin(line: Line, page: Page) -> bool:
    return not MARGIN < line.baseline / page.height < 1 - MARGIN


def _slide(page: Page, body_size: float, words: set[str]) -> Iterator[tuple[str, str]]:
    blocks = list(_blocks(page.lines))
    worded = [block for block in blocks if _WORD.search(block[0].text) and not _is_formula(block[0])]
    title = max(worded, key=lambda block: (block[0].size, -block[0].baseline), default=None)
    if title and len(text := unwrap((line.text for line in title), words)) <= _MAX_HEADING_CHARS:
        first = title[0]
        at_top = first.baseline < 0.2 * page.height and (first.bold or len(title) == 1) and not BULLET.match(text)
        others = max((block[0].size for block in worded if block is not title), default=body_size)
        if first.size > _HEADING_SCALE * min(body_size, others) or (at_top and text[-1] not in ".。"):
            blocks.remove(title)
            # A cover names the course and the lecture in the same type.
            while page.number == 1 and blocks and blocks[0][0].size == first.size > _HEADING_SCALE * body_size:
                text += ": " + unwrap(line.text for line in blocks.pop(0))
            yield TITLE, text
    yield from _passages(blocks, [SCREEN] * len(blocks), words)


def _document_page(page: Page, body_size: float, words: set[str]) -> Iterator[tuple[str, str]]:
    def is_heading(block: list[Line]) -> bool:
        stands_out = block[0].size > _HEADING_SCALE * body_size or (block[0].bold and block[0].size >= body_size)
        short = sum(len(line.text) for line in block) <= _MAX_HEADING_CHARS
        return stands_out and short and not block[-1].text.endswith(tuple(".,;。，"))

    blocks = list(_blocks(page.lines))
    return _passages(blocks, [TITLE if is_heading(block) else TEXT for block in blocks], words)


def _passages(blocks: list[list[Line]], modalities: list[str], words: set[str]) -> Iterator[tuple[str, str]]:
    """A displayed formula comes in many pieces, which are put together. Other wordless pieces label axes."""
    for kind, group in groupby(zip(blocks, modalities, strict=True), lambda pair: _kind(pair[0][0])):
        members = list(group)
        pieces = [line for block, _ in members for line in block]
        if kind == TABLE:
            rows = groupby(pieces, lambda line: round(line.baseline))
            yield TABLE, table_text([cell.text for cell in row] for _, row in rows)
        elif kind == FORMULA:
            text = unwrap(line.text for line in pieces)
            mathematical = "=" in text or any(line.math or line.tag == FORMULA for line in pieces)
            if mathematical and len(text) > 2 and any(map(str.isalpha, text)):
                yield FORMULA, text
        else:
            for block, modality in members:
                if text := unwrap((line.text for line in block), words):
                    modality = caption_kind(text) or kind or modality
                    yield modality, text if modality == TITLE else without_bullet(text)


def _kind(line: Line) -> str | None:
    if line.tag in (TABLE, FORMULA, TITLE):
        return line.tag
    return FORMULA if _is_formula(line) else None


def _is_formula(line: Line) -> bool:
    words = _WORD.findall(line.text)
    mostly_symbols = len(words) < 3 and sum(map(len, words)) < 0.4 * len(line.text.replace(" ", ""))
    return not words or (mostly_symbols and (line.math > 0.15 or "=" in line.text))


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    # Lines that start at one place show how far their column reaches.
    reach: dict[int, float] = {}
    for line in lines:
        reach[round(line.left / 30)] = max(line.right, reach.get(round(line.left / 30), 0))
    block: list[Line] = []
    for line in lines:
        if block and not _continues(block[-1], line, reach[round(block[-1].left / 30)]):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _continues(last: Line, line: Line, edge: float) -> bool:
    size, drop = last.size, line.baseline - last.baseline
    ends_sentence = line.text.endswith(_SENTENCE_ENDS) and len(line.text) < 12
    if abs(line.size - size) > 0.1 * size or _is_formula(last) or (_is_formula(line) and not ends_sentence):
        return False
    if line.tag != last.tag or line.marked or BULLET.match(line.text) or caption_kind(line.text):
        return False
    unfinished = not last.text.endswith(_SENTENCE_ENDS)
    if unfinished and line.text[0].islower() and line.left >= last.left - 3 * size:
        # The sentence goes on, in widely spaced lines or at the head of the next column.
        return drop < 2.1 * size and (drop > 0 or line.left > last.right)
    if not 0 < drop < 1.9 * size or line.left > last.right or line.right < last.left or last.bold != line.bold:
        return False
    # A line was wrapped if the next word would not have fitted on it.
    first_word = re.match(r"[!-~]+|.", line.text, re.S)
    needed = (line.right - line.left) * (len(first_word[0]) if first_word else 1) / len(line.text) + size
    wrapped = last.right + needed > edge and last.right - last.left > 10 * size
    return wrapped and (unfinished or (drop < 1.35 * size and abs(line.left - last.left) < 0.5 * size))


def _across_pages(pages: list[list[Segment]], words: set[str]) -> list[Segment]:
    """Moves the rest of a sentence that a page's end cut to the page where it began."""
    segments: list[Segment] = []
    for page in pages:
        if segments and page and segments[-1].modality == page[0].modality == TEXT:
            last, first = segments[-1], page[0]
            goes_on = first.text[:1].islower() or (re.match(f"[{HAN}]", first.text) and len(last.text) > 20)
            if goes_on and not last.text.endswith(_SENTENCE_ENDS):
                ending, *rest = re.split(r"(?<=[.?!]) (?=[A-Z])|(?<=[。？！])", first.text, maxsplit=1)
                segments[-1] = last._replace(text=unwrap([last.text, ending], words))
                page = [*(first._replace(text=text) for text in rest if text), *page[1:]]
        segments += page
    return segments
