"""How much a phrase looks like the name of a concept, wherever it occurs."""

import math

from studypath.graph.concepts import words
from studypath.graph.concepts.lexicon import (
    CHINESE_SUFFIXES,
    NOUN_SUFFIXES,
    commonness,
    is_chinese,
    is_proper_noun,
    is_word,
)
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.concepts.tokens import Tokens

ENGLISH = {
    "bias": 0.3,
    "one word": -1.0,
    "three words": 0.25,
    "five words": -0.5,
    "common word": -0.3,
    "common words": -0.15,
    "generic head": -0.35,
    "all generic": -0.9,
    "adjective": -0.2,
    "participle": -0.7,
    "symbol": -2.0,
    "numbered word": -3.0,
    "bare adjective": -3.0,
    "person": -2.0,
}
CHINESE = {
    "bias": -0.05,
    "two characters": -1.2,
    "long": -0.6,
    "generic share": -1.0,
    "all generic": -1.5,
    "technical ending": 0.5,
    "modifier first": -0.3,
    "verb first": -0.8,
    "verb last": -0.2,
}
"""Added to the log odds that a resource teaches the phrase."""


def _english(tokens: Tokens, tags: str, first: int, stop: int) -> dict[str, float]:
    normals, head = tokens.normals[first:stop], tokens.words[stop - 1]
    length = sum(word.count("-") + 1 for word in normals)
    stem = head.rstrip("0123456789")
    common = math.log1p(min(map(commonness, normals)))
    return {
        "one word": length == 1,
        "three words": length >= 3,
        "five words": length >= 5,
        "common word" if length == 1 else "common words": common,
        "generic head": normals[-1] in words.GENERIC,
        "all generic": words.GENERIC.issuperset(normals),
        "adjective": tags[first] == "A",
        "participle": tags[first] in "DG",
        "numbered word": length == 1 and head.islower() and len(stem) > 2 and stem != head and is_word(stem),
        "bare adjective": stop - first == 1 and tags[first] in "Aa",
        "person": stop - first == 2 and is_proper_noun(tokens.words[first]) and _could_be_surname(head),
        "symbol": len(normals[-1]) <= 3 and head.isalnum() and not is_acronym(head) and not commonness(normals[-1]),
    }


def _could_be_surname(word: str) -> bool:
    return word.istitle() and (is_proper_noun(word) or not is_word(word))


def _chinese(tokens: Tokens, tags: str, first: int, stop: int) -> dict[str, float]:
    key = tokens.key(first, stop)
    # The dictionary has some pairs of generic words as one word.
    halves = [word[cut : cut + 2] for word in tokens.normals[first:stop] for cut in range(0, len(word), 2)]
    generic = sum(half in words.CHINESE_GENERIC for half in halves) / len(halves)
    if len(key) == 3 and key[-1] in NOUN_SUFFIXES:
        generic = 0
    return {
        "two characters": len(key) == 2,
        "long": len(key) > 7,
        "generic share": generic,
        "all generic": generic == 1,
        "technical ending": key[-1] in CHINESE_SUFFIXES and len(key) > 2 and key[-1] not in "性化点力",
        "modifier first": tags[first] == "j",
        "verb first": tags[first] == "z" and tags[stop - 1] != "k",
        "verb last": tags[stop - 1] == "z",
    }


def termhood(tokens: Tokens, tags: str, first: int, stop: int) -> float:
    weights, signals = (CHINESE, _chinese) if any(map(is_chinese, tokens.words[first:stop])) else (ENGLISH, _english)
    return weights["bias"] + sum(weights[name] * value for name, value in signals(tokens, tags, first, stop).items())
