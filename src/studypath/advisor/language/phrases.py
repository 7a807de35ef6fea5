"""The phrases that the advisor knows, each with its cue: the part that it plays in a sentence."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from studypath.graph.concepts.lexicon import HAN, is_word

TOKEN = re.compile(rf"[{HAN}]|\d+(?:\.\d+)?|[^\W\d_{HAN}]+(?:['’][a-z]+|[+#]+)?|[^\s\-'’\"“”()*_]", re.IGNORECASE)
_CHOICE = re.compile(r"\(([^()]*)\)")
_BETWEEN_PHRASES = re.compile(r"\n|\|(?![^()]*\))")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|es|e|s)$")
_LANGUAGES = "en", "zh"


class Sense(NamedTuple):
    cue: str
    value: str
    language: str


@cache
def senses() -> dict[tuple[str, ...], Sense]:
    """By the words of each phrase. Each Chinese character is a word."""
    found: dict[tuple[str, ...], Sense] = {}
    for language in _LANGUAGES:
        for cue, entry in table(language).items():
            for value, patterns in entry.items() if isinstance(entry, dict) else [("", entry)]:
                for pattern in _BETWEEN_PHRASES.split(patterns):
                    for phrase in _expanded(pattern):
                        found.setdefault(tuple(TOKEN.findall(phrase)), Sense(cue, value, language))
    return found


@cache
def openings() -> frozenset[tuple[str, ...]]:
    """Every start of a phrase, so that a search can stop early."""
    return frozenset(phrase[:end] for phrase in senses() for end in range(1, len(phrase) + 1))


def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8"))


def plain(token: str) -> str:
    return token.casefold().replace("'", "").replace("’", "")


def respelt(word: str) -> str:
    """The word of a phrase that was meant, as with "noooo", "intrested" or "confuses"."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    known = _vocabulary().get(word[0], [])
    if word in known or not (word.isascii() and word.isalpha()):
        return word
    for squeezed in (re.sub(r"(.)\1{2,}", r"\1\1", word), re.sub(r"(.)\1{2,}|(.)\2$", r"\1\2", word)):
        if len(squeezed) > 1 and squeezed in known:
            return squeezed
    if len(word) < 3 or is_word(word):
        return _verbs().get(_ENDING.sub("", word), word)
    # A short word is one slip away from too many others, unless its letters are only swapped.
    rivals = known if len(word) > 3 else [other for other in known if sorted(other) == sorted(word)]
    slips = process.extract(word, rivals, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
    return min(slips, key=lambda slip: (slip[1], -len(slip[0])))[0] if slips else word


@cache
def _vocabulary() -> dict[str, list[str]]:
    """By first letter, which people seldom get wrong."""
    words: dict[str, list[str]] = {}
    for word in sorted({word for phrase in senses() for word in phrase if word.isascii()}):
        words.setdefault(word[0], []).append(word)
    return words


@cache
def _verbs() -> dict[str, str]:
    """By stem, those whose cue is the same in every form."""
    verbs = (
        phrase[0] for phrase, sense in senses().items() if len(phrase) == 1 and sense.cue in ("stuck", "avoid", "want")
    )
    return {_ENDING.sub("", verb): verb for verb in verbs}


def _expanded(pattern: str) -> Iterator[str]:
    if choice := _CHOICE.search(pattern):
        for option in choice[1].split("|"):
            yield from _expanded(pattern[: choice.start()] + option + pattern[choice.end() :])
    else:
        yield pattern
