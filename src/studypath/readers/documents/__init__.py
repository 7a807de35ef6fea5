"""Slides and documents, as segments with their pages."""

from dataclasses import replace
from pathlib import Path

from studypath.data.segments import Content, UnreadableLecture

__all__ = ["DOCUMENT_SUFFIXES", "read_document"]

_HTML, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
DOCUMENT_SUFFIXES = frozenset({".pdf", ".pptx", ".ppsx", ".docx", ".txt", *_HTML, *_MARKDOWN})


def read_document(path: Path, encoding: str | None = None) -> Content:
    """`encoding` is that of HTML, Markdown and text."""
    from studypath.readers.documents.titles import best_title
    from studypath.readers.lecture_files import opening

    with opening(path):
        content = _read(path, encoding)
    if not any(segment.text for segment in content.segments):
        raise UnreadableLecture(
            "The file holds only pictures, with no text. Run text recognition (OCR) on it first."
            if content.segments
            else "The file holds no visible text."
        )
    return replace(content, title=best_title(content))


def _read(path: Path, encoding: str | None) -> Content:
    from studypath.readers.documents import docx, html, markdown, pdf, plain, pptx
    from studypath.readers.lecture_files import read_text

    suffix = path.suffix.lower()
    if suffix not in DOCUMENT_SUFFIXES:
        raise UnreadableLecture(f"The file is none of {', '.join(sorted(DOCUMENT_SUFFIXES))}.")
    if read := {".pdf": pdf.read, ".pptx": pptx.read, ".ppsx": pptx.read, ".docx": docx.read}.get(suffix):
        return read(path)
    text, notes = read_text(path, encoding)
    parse = html.parse if suffix in _HTML else markdown.parse if suffix in _MARKDOWN else plain.parse
    return replace(parse(text), notes=notes)
