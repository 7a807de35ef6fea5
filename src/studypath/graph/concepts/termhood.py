"""How much a phrase looks like the name of a concept, wherever it occurs."""

import math

import numpy as np

from studypath.data.arrays import Floats
from studypath.graph.concepts import words
from studypath.graph.concepts.lexicon import commonness, is_chinese
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.concepts.tokens import Tokens

WEIGHTS = {
    "phrase": 0.3,
    "one word": -1.0,
    "three words": 0.2,
    "five words": -0.6,
    "common word": -0.25,
    "common words": -0.1,
    "generic head": -0.3,
    "all generic": -0.8,
    "adjective": -0.2,
    "participle": -0.5,
    "acronym": 0.3,
    "symbol": -1.5,
    "two characters": -1.3,
    "verb first": -0.8,
    "verb last": -0.3,
}
"""Added to the log odds that a resource teaches the phrase."""


def signals(tokens: Tokens, tags: str, first: int, stop: int) -> tuple[float, ...]:
    """In the order of `WEIGHTS`."""
    normals, head = tokens.normals[first:stop], tokens.words[stop - 1]
    generic = [word in words.GENERIC or word in words.CHINESE_GENERIC for word in normals]
    if is_chinese(normals[0]) or is_chinese(head):
        length = sum(map(len, normals))
        shape = length <= 2, tags[first] == "z" and tags[stop - 1] != "k", tags[stop - 1] == "z"
        return 1, 0, 0, length > 7, 0, 0, generic[-1], 2 * all(generic), tags[first] == "j", 0, 0, 0, *shape
    length = sum(word.count("-") + 1 for word in normals)
    common, acronym = min(math.log1p(commonness(word)) for word in normals), is_acronym(head)
    alone = length == 1
    return (
        1, alone, length >= 3, length >= 5, alone * common, (not alone) * common, generic[-1], all(generic),
        tags[first] == "A", tags[first] in "DG", acronym, len(head) <= 3 and not acronym and not commonness(head.lower()),
        0, 0, 0,
    )  # fmt: skip


def termhood(tokens: Tokens, tags: str, phrases: list[tuple[int, int]]) -> Floats:
    table = np.array([signals(tokens, tags, *phrase) for phrase in phrases], float).reshape(-1, len(WEIGHTS))
    return table @ np.array(list(WEIGHTS.values()))
