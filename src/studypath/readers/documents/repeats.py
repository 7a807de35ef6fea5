"""Removes what pages repeat: running headers and footers, and the steps of a slide that builds up."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from studypath.data.segments import TITLE, Segment

Item = TypeVar("Item")

MARGIN = 0.12
"""The share of a page's height, at its top and at its foot, where running text is looked for."""

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page|slide|p\.|第)? ?(?:\d{1,4}|[ivx]{1,5}) ?页?(?: ?(?:/|of|[,，]? ?共) ?\d{1,4} ?页?)?[-–— ]*", re.I
)
_CONTINUED = re.compile(r" ?(?:[(（](?:cont\S*|续|\d+(?:/\d+)?)[)）]|/ \d+|(?-i:(?<= )[IVX]+)|[-–] continued)$", re.I)


def without_running_text(
    pages: Sequence[Sequence[Item]], margin_text: Callable[[Item], tuple[Hashable, str] | None]
) -> list[list[Item]]:
    """`margin_text` gives the place and text of an item that could be running text."""

    def pattern(item: Item) -> tuple[Hashable, str] | None:
        if not (found := margin_text(item)):
            return None
        place, text = found
        return place, "" if _PAGE_NUMBER.fullmatch(text) else re.sub(r"\d+", "0", text.casefold()).replace(" ", "")

    patterns = [list(map(pattern, page)) for page in pages]
    counts = Counter(found for page in patterns for found in set(page))
    enough = 2 if len(pages) <= 4 else 3
    return [
        [item for item, found in zip(page, own, strict=True) if not found or (found[1] and counts[found] < enough)]
        for page, own in zip(pages, patterns, strict=True)
    ]


def without_build_ups(slides: Sequence[Sequence[Segment]]) -> list[Segment]:
    """In a run of slides that build on each other, a passage counts once, at its fullest, where it first appears."""
    kept: list[Segment] = []
    places: dict[tuple[str, str], int] = {}
    before: set[tuple[str, str]] = set()
    for slide in slides:
        shown = {(s.modality, _CONTINUED.sub("", s.text) if s.modality == TITLE else s.text): s for s in slide}
        titles, earlier_titles = ({key for key in keys if key[0] == TITLE} for keys in (shown, before))
        if titles != earlier_titles and not before <= shown.keys():
            places = {}
        unfinished = [key for key in before - shown.keys() if key in places and key[1]][:5]
        for key, segment in shown.items():
            if key in places:
                continue
            if begun := next((old for old in unfinished if old[0] == key[0] and key[1].startswith(old[1] + " ")), None):
                unfinished.remove(begun)
                places[key] = places[begun]
                kept[places[key]] = kept[places[key]]._replace(text=segment.text)
            else:
                places[key] = len(kept)
                kept.append(segment)
        before = set(shown)
    return kept
