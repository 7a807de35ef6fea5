"""Parts of speech in context, and the text that is not to be read at all."""

import re
from collections import Counter

import numpy as np

from studypath.data.segments import TITLE
from studypath.graph.concepts import words
from studypath.graph.concepts.lexicon import NOUN_SUFFIXES, commonness, is_chinese
from studypath.graph.concepts.linking import Names
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.tokens import Tokens

_CONTEXT = [
    (re.compile(pattern), letter)
    for pattern, letter in (
        (r"(?<=A)v(?=[.,)CI])|(?<=[TANU])v(?=[BMO])", "N"),  # random walks, the relay is
        (r"(?<=[SM])[UWV]|(?<=[SM]R)[UWV]", "v"),  # we sort, can also sort
        (r"(?<=t)V|(?<=t)U(?=[TaANULWDG#])", "v"),  # to model traffic
        (r"[UWVG](?=[Ta#])(?<![TaA].)(?!#)", "v"),  # sorts the list
        (r"(?<=[TaAON])V|V(?=[OB])|(?<=U)V(?=[.,)IN])", "U"),  # a set, merge sort
        (r"(?<=[NU])W(?=[ANULR])|(?<=R)[WU]", "v"),  # the server stores data
        (r"(?<=[LW])U(?![.,()OBCD])", "v"),  # results show
        (r"(?<=[NULWBS])D|(?<=BR)D|D(?![ANULWGD])", "v"),  # data stored on disk
        (r"(?<=[BR])G|(?<=[LW])G(?![.,C])|(?<=[NU])G(?=[AD])", "v"),  # is sorting
        (r"(?<=I)G(?=[ANULWD])|(?<=[.,CO])G(?=[AD])", "v"),  # for solving equations
        (r"(?<![TaANUOt])(?<![.,C])G(?![NULW])", "v"),
    )
]
_HEADING_WITH_VERB = re.compile(r"(?<=[.,C])(?=[ADGNU]{0,3}[vVR])[ADGNULWVvR]{2,4}(?=[.,C(])")
_COURSE_CODE = re.compile(r"[A-Z]{2,5}\d{3}")
_VAGUE_PAIR = re.compile(r"a(?=[ANULWV])")
_FOOTER_PAGES, _STOCK_RESOURCES = 4, 8


def tags_in_context(reading: Reading) -> str:
    """Settles which of the words that may be verbs are verbs here, and which vague words belong to a name."""
    tokens = reading.tokens
    letters = bytearray(tokens.tags.encode())
    for first in _fixed_pairs(tokens):
        english = b"AA" if tokens.tags[first + 1] == "A" else b"AN"
        letters[first : first + 2] = b"nn" if is_chinese(tokens.words[first]) else english
    for number in (match.start() for match in re.finditer("(?<=[^.,(])#", tokens.tags)):
        if _COURSE_CODE.fullmatch(tokens.words[number - 1] + tokens.words[number]):
            letters[number - 1] = ord("x")
    for match in re.finditer("z(?=k)", tokens.tags):
        if tokens.words[match.end()] in NOUN_SUFFIXES:
            letters[match.start()] = ord("n")
    tags = letters.decode()
    for pattern, letter in _CONTEXT:
        tags = pattern.sub(letter, tags)
    letters = bytearray(tags.encode())
    for first, stop in _heading_names(reading, tags):
        letters[first:stop] = b"N" * (stop - first)
    return letters.decode()


def mostly_verbs(tokens: Tokens) -> set[str]:
    """Words that follow "to", a modal or a subject more often than an article, an adjective or a preposition."""
    verbs, nouns = (
        Counter(tokens.normals[match.end() - 1] for match in re.finditer(pattern, tokens.tags))
        for pattern in ("[tMS][NUVv]|S[LW]", "[TAaOI][NUVLW]")
    )
    return {word for word, count in verbs.items() if count > max(1, nouns[word])}


def _fixed_pairs(tokens: Tokens) -> list[int]:
    """Where "least squares" and the like begin: listed pairs, and those that the text seldom parts."""
    normals = tokens.normals
    pairs = Counter((normals[match.start()], normals[match.end()]) for match in _VAGUE_PAIR.finditer(tokens.tags))
    counts = Counter(normals[place] for place in np.flatnonzero(tokens.among({pair[1] for pair in pairs})).tolist())
    steady = {pair for pair, count in pairs.items() if count >= max(4, 0.6 * counts[pair[1]])}
    fixed = words.FIXED_PAIRS | {pair for pair in steady if commonness(pair[1]) < 10}
    opening = np.flatnonzero(tokens.among({pair[0] for pair in fixed})).tolist()
    return [first for first in opening if (normals[first], normals[first + 1]) in fixed]


def _heading_names(reading: Reading, tags: str) -> list[tuple[int, int]]:
    """Every use of a heading such as "Quick find" that reads as a verb but that the text repeats as a name."""
    tokens, names = reading.tokens, Names()
    for match in _HEADING_WITH_VERB.finditer("." + tags):
        if reading.modality[tokens.passage[match.start()]] == TITLE:
            names.add(tokens.key(match.start() - 1, match.end() - 1), match.start(), "")
    spans = names.find(tokens)
    return [(first, stop) for _, first, stop in spans.take(np.bincount(spans.label)[spans.label] > 2).rows()]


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
