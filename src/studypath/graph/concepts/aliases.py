"""Second names that the text gives: "support vector machine (SVM)", "支持向量机（SVM）", "X, also called Y"."""

import re
from itertools import pairwise
from typing import NamedTuple

from studypath.graph.concepts.lexicon import is_chinese
from studypath.graph.concepts.linking import is_acronym
from studypath.graph.concepts.tokens import Spans, Tokens

_BRACKETED = re.compile(r"(?<=[^.,(])\([^.,()](?=\))")
_ALSO_CALLED = re.compile(
    r"(?:[,(，（]|is|are)(?:also(?:called|knownas)|aka|[又也亦][被]?[称叫][为作做]?|简称为?)(?:the|an|a )?"
    r"|[又也亦]称为?|简称"
)
_LONGEST_CUE = 6


class Alias(NamedTuple):
    """Two runs of tokens, each as its first token and the one after its last."""

    name: tuple[int, int]
    other: tuple[int, int]


def find_aliases(tokens: Tokens, given: Spans, phrases: Spans) -> list[Alias]:
    """Chinese has no initials to match, so an acronym stands for the given name or phrase that ends at its bracket."""
    runs = list(zip(phrases.first.tolist(), phrases.stop.tolist(), strict=True))
    opens = tokens.tagged("(")
    starts = {stop: first for spans in (phrases, given) for _, first, stop in spans.take(opens[spans.stop]).rows()}
    found = [
        Alias(name, other)
        for name, other in pairwise(runs)
        if 0 < other[0] - name[1] <= _LONGEST_CUE
        and tokens.tags[other[1]] in ".,)"
        and _ALSO_CALLED.fullmatch(tokens.key(name[1], other[0]))
    ]
    for match in _BRACKETED.finditer(tokens.tags):
        bracket = match.start()
        if is_acronym(tokens.words[bracket + 1]) and tokens.tags[bracket + 1] not in "#b":
            first = starts.get(bracket) if is_chinese(tokens.words[bracket - 1]) else _spelt_from(tokens, bracket)
            if first is not None and "-" not in tokens.normals[bracket + 1]:
                found.append(Alias((first, bracket), (bracket + 1, bracket + 2)))
    return found


def unambiguous(tokens: Tokens, aliases: list[Alias]) -> dict[str, Alias]:
    """By the key of the second name. Those that stand for several things, or for a second name, are left out."""
    meanings: dict[str, dict[str, Alias]] = {}
    for alias in aliases:
        meanings.setdefault(tokens.key(*alias.other), {}).setdefault(tokens.key(*alias.name), alias)
    sole = {other: next(iter(names.items())) for other, names in meanings.items() if len(names) == 1}
    return {other: alias for other, (name, alias) in sole.items() if name not in sole}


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
