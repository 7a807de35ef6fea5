"""The phrases that could name a concept: noun phrases in English, and joined words in Chinese."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from studypath.data.segments import TITLE
from studypath.graph.concepts import words
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.tokens import Spans, Tokens

_ENGLISH = re.compile(r"(?:[ADGNU]{0,6}(?:[LW](?=[NU]))?[NUG]{0,2}[NULWG])")
_CHINESE = re.compile(r"N?[njzk][njzkN]*")
_CHINESE_NOUNS = re.compile(r"j?[nN][nNk]*")
_LONGEST_ENGLISH, _LONGEST_CHINESE = 5, 10
_BEFORE_PERSON = frozenset(("professor", "prof", "dr", "mr", "mrs", "ms", "i'm", "instructor", "lecturer", "主讲"))
_AFTER_PERSON = frozenset(("教授", "老师", "副教授", "博士", "院士", "et"))
_INSTITUTION = re.compile(r"university|college|institute|(?:大学|学院|研究所|出版社|教育部)$")


def find_phrases(reading: Reading, tags: str) -> Spans:
    """Their labels are all 0."""
    tokens = reading.tokens
    english = [match.span() for match in _ENGLISH.finditer(tags)]
    found = [*_with_complements(reading, english), *_chinese(tokens, tags)]
    return Spans.of((0, first, stop) for first, stop in sorted(found) if _could_be_name(tokens, first, stop))


def _with_complements(reading: Reading, phrases: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Joins "law of large numbers" where the text keeps the halves together, or a title does."""
    tokens = reading.tokens
    counts = Counter(tokens.key(*phrase) for phrase in phrases)
    joinable = {
        first: (stop, end)
        for (first, stop), (start, end) in pairwise(phrases)
        if start == stop + 1 and tokens.tags[stop] == "O" and end - first <= 4
    }
    together = Counter(tokens.key(first, end) for first, (_, end) in joinable.items())
    free = 0
    for first, stop in phrases:
        if first in joinable and first >= free and tokens.normals[stop - 1] not in words.GENERIC - words.OF_HEADS:
            end = joinable[first][1]
            rarer = min(counts[tokens.key(first, stop)], counts[tokens.key(stop + 1, end)])
            titled = reading.modality[tokens.passage[first]] == TITLE and tokens.normals[first] in words.OF_HEADS
            if titled or together[tokens.key(first, end)] >= max(2, rarer / 2):
                free = end
                yield first, end
        if first >= free and stop - first <= _LONGEST_ENGLISH:
            yield first, stop


def _chinese(tokens: Tokens, tags: str) -> Iterator[tuple[int, int]]:
    """A run with a verb inside is a name only if it recurs or stands alone. Otherwise its nouns are."""
    runs = [(match.start(), match.start() + len(match[0].rstrip("j"))) for match in _CHINESE.finditer(tags)]
    counts = Counter(tokens.key(*run) for run in runs)
    for first, stop in runs:
        key = tokens.key(first, stop)
        set_off = tags[first - 1] in ".,(b" and (tags[stop] in ".,(" or tokens.words[stop] == "是") and len(key) <= 6
        has_verb = "z" in tags[first : stop - 1] or tags.endswith("kz", first, stop)
        whole = not has_verb or counts[key] > 1 or set_off
        if whole and tags[first:stop].strip("N") and len(key) <= _LONGEST_CHINESE:
            yield first, stop
        else:
            yield from (match.span() for match in _CHINESE_NOUNS.finditer(tags, first, stop))


def _could_be_name(tokens: Tokens, first: int, stop: int) -> bool:
    normals = tokens.normals
    if normals[first - 1] in _BEFORE_PERSON or normals[stop] in _AFTER_PERSON:
        return False
    if normals[first - 1] == "." and normals[first - 2] in _BEFORE_PERSON:
        return False
    if stop - first == 1 and (normals[first] in words.GENERIC or normals[first] in words.CHINESE_GENERIC):
        return False
    key = tokens.key(first, stop)
    return 2 <= len(key) <= 60 and key not in words.LOGISTICS and not _INSTITUTION.search(key)
