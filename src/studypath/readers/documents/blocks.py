"""What a paragraph is, where only its words or font tell."""

import re
from collections.abc import Iterable

from studypath.data.segments import CHART, FIGURE, TABLE
from studypath.readers.prose import tidy

MONOSPACE = re.compile(
    r"mono(?!type)|nimbusmon|courier|consol|menlo|monaco|typewriter|cascadia|\bcode|code\b|(?:cm|sf)tt", re.I
)

_CAPTION = re.compile(
    r"(?:(?P<figure>Figure|Fig\.|图)|(?P<table>Table|表)|(?P<chart>Chart))\s?\d+(?:[.-]\d+)*"
    r"(?:\s?[:：.–—-]\s|[:：]|\s(?=[^a-z给显所是中列展])|$)"
)
_CODE = re.compile(
    r"(?:>>> |\$ \w|#include|import [\w.]+(?: as \w+)?$|from [\w.]+ import |(?:def|class) \w+.*:$|[{}]+;?$)"
    r"|.*(?:\);|\) ?\{|%>%)$|[\w.]+ ?(?:<-|=) ?\w+[._]\w[\w.]*\(.*"
)


def caption_kind(text: str) -> str | None:
    """The kind of region that a paragraph such as "Figure 2: …" describes."""
    caption = _CAPTION.match(text)
    return {"figure": FIGURE, "table": TABLE, "chart": CHART}[str(caption.lastgroup)] if caption else None


def looks_like_code(line: str) -> bool:
    return bool(_CODE.match(line.strip()[:300]))


def table_text(rows: Iterable[Iterable[str]]) -> str:
    """Cells are kept apart, so that neighbours are not taken for one phrase."""
    return "\n".join(filter(None, (" | ".join(filter(None, map(tidy, row))) for row in rows)))
