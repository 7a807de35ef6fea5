"""What lyrics are about, how they feel, and the lines that sum them up."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from studypath.music.lyrics.lexicon import CHINESE_NEGATIONS, COMMON, EMOTIONS, NEGATIONS, THEMES
from studypath.music.lyrics.stanzas import Line
from studypath.readers.prose import gist

LANGUAGES = ("en", "de", "zh")

_HAN = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"[^\W\d_]+(?:['’]t)?")
_MOST_THEMES, _SUMMARY_LINES = 3, 2
_FEWEST_WORDS = 2
_OVERLAP = 0.5


class Sign(NamedTuple):
    name: str
    confidence: float
    words: list[str]
    line: Line
    """The one that shows it best."""


def language_of(lines: Sequence[Line]) -> str | None:
    """None for a language that the word lists lack."""
    text = " ".join(line.text for line in lines).casefold()
    words = _WORD.findall(text)
    if len(_HAN.findall(text)) > len(words) / 2:
        return None if re.search("[\u3040-\u30ff]", text) else "zh"
    english, german = (sum(word in common for word in words) for common in COMMON)
    return None if max(english, german) < 0.08 * len(words) else "de" if german > english else "en"


def themes_of(lines: Sequence[Line], language: str) -> list[Sign]:
    return _signs(lines, THEMES, language, negated=True)[:_MOST_THEMES]


def emotion_of(lines: Sequence[Line], language: str) -> Sign | None:
    """Less sure, the nearer the next emotion comes."""
    signs = _signs(lines, EMOTIONS, language, negated=False)
    if len(signs) < 2:
        return next(iter(signs), None)
    return signs[0]._replace(
        confidence=round(signs[0].confidence * (1 - len(signs[1].words) / len(signs[0].words) / 2), 2)
    )


def summary_of(lines: Sequence[Line]) -> list[str]:
    """The lines whose words come back most, in their own order. A line adds nothing if it repeats a chosen one."""
    terms = [_terms(line.text) for line in lines]
    counts = Counter(term for line in terms for term in line)
    weights = [sum(math.log(counts[term]) for term in line) / math.sqrt(len(line) + 2) for line in terms]
    chosen: list[int] = []
    for at in sorted(range(len(lines)), key=lambda at: (-round(weights[at], 6), at)):
        if len(chosen) < _SUMMARY_LINES and all(
            len(terms[at] & terms[one]) < _OVERLAP * len(terms[at]) for one in chosen
        ):
            chosen.append(at)
    return [lines[at].text for at in sorted(chosen)]


def _terms(text: str) -> set[str]:
    if _HAN.search(text):
        characters = gist(text)
        return {characters[at : at + 2] for at in range(len(characters) - 1)}
    return {word for word in _WORD.findall(text.casefold()) if len(word) > 2}.difference(*COMMON)


def _signs(lines: Sequence[Line], lexicon: Mapping[str, Sequence[str]], language: str, negated: bool) -> list[Sign]:
    """Only different words add up, so that a chorus counts once."""
    signs = []
    for name, lists in lexicon.items():
        pattern = _pattern(lists[LANGUAGES.index(language)], language)
        found = [_found(pattern, line.text.casefold(), negated) for line in lines]
        words = list(dict.fromkeys(word for line in found for word in line))
        if len(words) >= _FEWEST_WORDS:
            best = max(range(len(lines)), key=lambda at: len(found[at]))
            signs.append(Sign(name, round(min(1 - 0.65 ** len(words), 0.9), 2), words, lines[best]))
    return sorted(signs, key=lambda sign: -len(sign.words))


def _found(pattern: re.Pattern[str], text: str, negated: bool) -> list[str]:
    def is_denied(before: str) -> bool:
        return before.endswith(CHINESE_NEGATIONS) or not NEGATIONS.isdisjoint(before.replace("’", "'").split()[-2:])

    return [
        hit[0]
        for hit in pattern.finditer(text)
        if negated or not is_denied(text[max(hit.start() - 30, 0) : hit.start()])
    ]


@cache
def _pattern(words: str, language: str) -> re.Pattern[str]:
    options = "|".join(sorted(words.split(), key=len, reverse=True)).replace("*", r"\w*")
    return re.compile(options if language == "zh" else rf"\b(?:{options})\b")
