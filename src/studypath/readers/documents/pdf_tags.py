"""What a tagged PDF says of its own content. Called only under the lock in `pdf_lines`."""

import ctypes
from collections.abc import Callable

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from studypath.data.segments import FIGURE, FORMULA, TABLE, TITLE
from studypath.readers.documents.titles import description

CODE, ARTIFACT = "code", "artifact"

_KINDS = {"Table": TABLE, "Formula": FORMULA, "Code": CODE, "Title": TITLE, **{f"H{n}": TITLE for n in ("", *"123456")}}
_MAX_ELEMENTS = 20_000


class Tags:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.figures: list[tuple[str, str]] = []
        """The kind and alternative text of each figure and formula that has one."""
        self._kinds: dict[int, str | None] = {}
        if tree := raw.FPDF_StructTree_GetForPage(page):
            try:
                self._read(tree)
            finally:
                raw.FPDF_StructTree_Close(tree)

    def kind(self, text_object: object) -> str | None:
        for index in range(raw.FPDFPageObj_CountMarks(text_object)):
            name, mark = ctypes.create_string_buffer(32), raw.FPDFPageObj_GetMark(text_object, index)
            buffer = ctypes.cast(name, ctypes.POINTER(raw.FPDF_WCHAR))
            raw.FPDFPageObjMark_GetName(mark, buffer, len(name), ctypes.c_ulong())
            if name.raw.startswith("Artifact".encode("utf-16-le")):
                return ARTIFACT
        return self._kinds.get(raw.FPDFPageObj_GetMarkedContentID(text_object))

    def _read(self, tree: object) -> None:
        roots = reversed(range(raw.FPDF_StructTree_CountChildren(tree)))
        pending: list[tuple[object, str | None]] = [(raw.FPDF_StructTree_GetChildAtIndex(tree, n), None) for n in roots]
        for _ in range(_MAX_ELEMENTS):
            if not pending:
                break
            element, outer = pending.pop()
            if not element:
                continue
            name = _string(raw.FPDF_StructElement_GetType, element)
            kind = outer or _KINDS.get(name)
            text = description(_string(raw.FPDF_StructElement_GetAltText, element))
            if text and name in ("Figure", "Formula"):
                self.figures.append((FIGURE if name == "Figure" else FORMULA, text))
            for index in reversed(range(raw.FPDF_StructElement_CountChildren(element))):
                pending.append((raw.FPDF_StructElement_GetChildAtIndex(element, index), kind))
                if (content := raw.FPDF_StructElement_GetChildMarkedContentID(element, index)) >= 0:
                    self._kinds[content] = kind


def _string(getter: Callable[..., int], element: object) -> str:
    buffer = ctypes.create_string_buffer(getter(element, None, 0))
    getter(element, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")
