"""Draws one page of a PDF as N.png, or every page of a score from 1.svg on, or copies a PDF without its notes."""

import io
import os
import struct
import sys
import zlib
from pathlib import Path

_LONGEST_SIDE = 1600
_ENGRAVING = {
    "pageWidth": 1900,
    "adjustPageHeight": True,
    "svgViewBox": True,
    "header": "none",
    "footer": "none",
    "svgAdditionalAttribute": ["measure@n"],
}


def draw_page(source: Path, target: Path) -> None:
    import pypdfium2

    page = pypdfium2.PdfDocument(source)[int(target.stem) - 1]
    # Annotations are where exported slides keep their speaker's notes.
    bitmap = page.render(_LONGEST_SIDE / max(page.get_size()), rev_byteorder=True, draw_annots=False)
    pixels, width, height = bytes(bitmap.buffer), bitmap.width, bitmap.height
    rows = (b"\0" + pixels[start : start + 3 * width] for start in range(0, height * bitmap.stride, bitmap.stride))
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(rows), 3),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    _publish(target, b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def copy_bare(source: Path, target: Path) -> None:
    """Without attachments, or annotations other than links. An empty copy says that there were none."""
    import pypdfium2
    from pypdfium2 import raw

    document, removed = pypdfium2.PdfDocument(source), 0
    for page in document:
        for number in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
            annotation = raw.FPDFPage_GetAnnot(page, number)
            is_link = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_LINK
            raw.FPDFPage_CloseAnnot(annotation)
            if not is_link:
                removed += 1
                if not raw.FPDFPage_RemoveAnnot(page, number):
                    sys.exit(1)
        page.close()
    content = io.BytesIO()
    if removed or document.count_attachments():
        # A new document takes only what the pages still refer to.
        copy = pypdfium2.PdfDocument.new()
        copy.import_pages(document)
        copy.save(content)
    _publish(target, content.getvalue())


def engrave(source: Path, first: Path) -> None:
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions(_ENGRAVING)
    if not toolkit.loadFile(str(source)) or not toolkit.getPageCount():
        sys.exit(1)
    # The first page comes last, since it is the sign that all are there.
    for page in range(toolkit.getPageCount(), 0, -1):
        _publish(first.with_stem(str(page)), toolkit.renderToSVG(page).encode())


def _publish(target: Path, content: bytes) -> None:
    draft = target.with_name(f"draft-{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(target)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    {".png": draw_page, ".svg": engrave, ".pdf": copy_bare}[target.suffix](source, target)
