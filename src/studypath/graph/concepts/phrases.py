"""The phrases that could name a concept: noun phrases in English, and joined words in Chinese."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from studypath.data.segments import TITLE
from studypath.graph.concepts import words
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.tokens import Spans, Tokens

_CONTEXT = [
    (re.compile(pattern), letter)
    for pattern, letter in (
        (r"(?<=[SM])[UWV]|(?<=[SM]R)[UWV]", "v"),  # we sort, can also sort
        (r"(?<=t)V|(?<=t)U(?=[TaANULWDG#])", "v"),  # to model traffic
        (r"[UWVG](?=[Ta#])(?<![TaA].)(?!#)", "v"),  # sorts the list
        (r"(?<=[TaAON])V|V(?=[OB])|(?<=U)V(?=[.,)IN])", "U"),  # a set, merge sort
        (r"(?<=[NU])W(?=[ANULDGRv])|(?<=R)[WU]", "v"),  # the server stores data
        (r"(?<=[LW])U(?![.,()OBCD])", "v"),  # results show
        (r"(?<=[NULWBS])D|(?<=BR)D|D(?![ANULWG])", "v"),  # data stored on disk
        (r"(?<=[BR])G|(?<=[LW])G(?![.,C])|(?<=[NU])G(?=[AD])", "v"),  # is sorting
        (r"(?<=I)G(?=[ANULWD])|(?<=[.,CO])G(?=[AD])", "v"),  # for solving equations
        (r"(?<![TaANUOt])(?<![.,C])G(?![NULW])", "v"),
    )
]
_ENGLISH = re.compile(r"(?:[ADGNU]{0,6}(?:[LW](?=[NU]))?[NUG]{0,2}[NULWG])")
_CHINESE = re.compile(r"N?[njzk][njzkN]*")
_CHINESE_NOUNS = re.compile(r"j?[nN][nNk]*")
_LONGEST_ENGLISH, _LONGEST_CHINESE = 5, 10
_BEFORE_PERSON = frozenset(("professor", "prof", "dr", "mr", "mrs", "ms", "i'm", "instructor", "lecturer", "主讲"))
_AFTER_PERSON = frozenset(("教授", "老师", "副教授", "博士", "院士", "et"))
_INSTITUTION = re.compile(r"university|college|institute|(?:大学|学院|研究所|出版社|教育部)$")
_FOOTER_PAGES, _STOCK_RESOURCES = 4, 8


def tags_in_context(tokens: Tokens) -> str:
    """Settles which of the words that may be verbs are verbs here."""
    tags = tokens.tags
    for pattern, letter in _CONTEXT:
        tags = pattern.sub(letter, tags)
    return tags


def without_furniture(reading: Reading, tags: str) -> str:
    """Blanks lines that most pages of a deck share, and stock sentences that many resources share."""
    tokens, passages = reading.tokens, reading.corpus.passages
    ends = tokens.sentence_ends
    starts = np.concatenate([[0], ends + 1])[:-1]
    pages = Counter(
        resource for resource, _ in {*zip(reading.corpus.owner.tolist(), (p.page for p in passages), strict=True)}
    )
    places: dict[str, list[tuple[int, int, int, int]]] = {}
    columns = starts, ends, reading.owner[ends], tokens.passage[ends]
    for first, stop, resource, passage in zip(*(column.tolist() for column in columns), strict=True):
        if stop > first and passages[passage].modality != TITLE:
            line = tokens.key(first, stop).strip("0123456789/")
            places.setdefault(line, []).append((resource, passages[passage].page or 0, first, stop))
    letters = bytearray(tags.encode())
    for repeats in places.values():
        if len(repeats) >= _FOOTER_PAGES:
            spread = Counter(resource for resource, _ in {repeat[:2] for repeat in repeats})
            for resource, _, first, stop in repeats:
                stock = len(spread) >= _STOCK_RESOURCES and stop - first > 3
                if stock or spread[resource] >= max(_FOOTER_PAGES, pages[resource] / 2):
                    letters[first:stop] = b"x" * (stop - first)
    return letters.decode()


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
        for (first, stop), (start, end) in zip(phrases, phrases[1:], strict=False)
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
        set_off = tags[first - 1] in ".,(" and (tags[stop] in ".,(" or tokens.words[stop] == "是") and len(key) <= 6
        whole = "z" not in tags[first : stop - 1] or counts[key] > 1 or set_off
        if whole and sum(tags[first:stop].count(letter) for letter in "njzk") and len(key) <= _LONGEST_CHINESE:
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
    return 2 <= len(key) <= 60 and not _INSTITUTION.search(key)
