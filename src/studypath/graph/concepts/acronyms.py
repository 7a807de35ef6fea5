"""Acronyms that the text spells out, as in "support vector machine (SVM)" and "支持向量机（SVM）"."""

import re
from typing import NamedTuple

from studypath.graph.concepts.lexicon import is_chinese
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.concepts.tokens import Spans, Tokens

_BRACKETED = re.compile(r"(?<=[^.,(])\([^.,()](?=\))")


class Acronym(NamedTuple):
    token: int
    first: int
    """The first token of the long form, which ends at the bracket."""

    @property
    def long_form(self) -> tuple[int, int]:
        return self.first, self.token - 1


def find_acronyms(tokens: Tokens, phrases: Spans) -> list[Acronym]:
    """Chinese has no initials to match, so its long form is whichever of `phrases` ends at the bracket."""
    starts = dict(zip(phrases.stop[::-1].tolist(), phrases.first[::-1].tolist(), strict=True))
    found = []
    for match in _BRACKETED.finditer(tokens.tags):
        bracket = match.start()
        if is_acronym(tokens.words[bracket + 1]) and tokens.tags[bracket + 1] not in "x#b":
            first = starts.get(bracket) if is_chinese(tokens.words[bracket - 1]) else _spelt_from(tokens, bracket)
            if first is not None:
                found.append(Acronym(bracket + 1, first))
    return found


def _spelt_from(tokens: Tokens, bracket: int) -> int | None:
    """The start of the shortest phrase whose initials spell the acronym, or failing that whose letters do."""
    letters = tokens.keys[bracket + 1]
    loose = None
    for first in range(bracket - 1, max(bracket - len(letters) - 3, -1), -1):
        if tokens.tags[first] in ".,()":
            break
        phrase = "-".join(tokens.normals[first:bracket])
        if phrase[0] != letters[0] or tokens.tags[first] in "TIOCtB" or phrase == letters:
            continue
        if _within(letters, "".join(word[:1] for word in phrase.split("-"))):
            return first
        if loose is None and bracket - first <= len(letters) and _within(letters, phrase):
            loose = first
    return loose


def _within(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)
