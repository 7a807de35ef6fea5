"""Slides of a title and a few lines each, written out as a PDF."""

from collections.abc import Mapping, Sequence

_GROUND = "0.97 0.96 0.93 rg 0 0 720 480 re f 0.07 0.38 0.35 rg 0 0 14 480 re f 0.95 0.7 0.3 rg 64 352 56 5 re f"
_FONTS = " ".join(
    f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{face} >>"
    for name, face in (("Title", "Times-Bold"), ("Body", "Helvetica"))
)


def slide_deck(slides: Mapping[str, Sequence[str]]) -> bytes:
    """From each title to its lines, which are ASCII and are not wrapped."""
    pages = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(slides)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{pages}] /Count {len(slides)} >>"]
    for title, lines in slides.items():
        body = (_text("Body", 21, 290 - 58 * place, line) for place, line in enumerate(lines))
        stream = "\n".join([_GROUND, "0.11 0.16 0.15 rg", _text("Title", 40, 378, title), *body])
        page = f"/MediaBox [0 0 720 480] /Resources << /Font << {_FONTS} >> >> /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {page} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    file, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + index + trailer).encode("ascii")


def _text(font: str, size: int, height: int, text: str) -> str:
    return f"BT /{font} {size} Tf 64 {height} Td <{text.encode('ascii').hex()}> Tj ET"
