"""Whether two names are one person's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, zip_longest
from typing import NamedTuple

_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]|[\d*†]+|^\s*(music |composed |words )?by\b", re.IGNORECASE)
_PARTICLES = frozenset(["van", "von", "de", "der", "den", "di", "da", "du", "des", "le", "la", "del", "sir", "dr"])
_GENERATIONS = {"i": "1", "sr": "1", "senior": "1", "vater": "1", "ii": "2", "jr": "2", "junior": "2", "sohn": "2"}
_NOBODY = re.compile(r"anon\w*|trad\w*|unknown|unbekannt|composer|volks\w+|folk ?song|music|佚名|民歌|")
_SPELLING = 80
_MOST_NAMESAKES = 200


class Name(NamedTuple):
    family: str
    given: tuple[str, ...]
    generation: str = ""

    @property
    def fullness(self) -> tuple[int, int]:
        return sum(len(word) > 1 for word in self.given), len(self.given)


def folded(text: str) -> str:
    """In lower case, without accents."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))


def parse_name(text: str) -> Name | None:
    """None for "Traditional" and the like, which name nobody."""
    # The initials in "JS Bach".
    text = re.sub(r"\b[A-Z]{2,3}\b(?= [A-Z][a-z])", lambda letters: " ".join(letters[0]), _ASIDE.sub(" ", text))
    before, _, after = (re.findall(r"[^\W\d_]+", part) for part in folded(text).partition(","))
    generation = ""
    for part in (before, after):
        if part and part[-1] in _GENERATIONS and part[-1] != "i" and len(before + after) > 1:
            generation = _GENERATIONS[part.pop()]
    if len(before) > 2 and before[-1] == "i" and len(before[-2]) > 1:
        generation = _GENERATIONS[before.pop()]
    # "Bach J. S."
    while not after and len(before) > 1 and len(before[0]) > 1 and all(len(word) == 1 for word in before[1:]):
        before, after = before[:1], before[1:]
    words = [word for word in after + before if word not in _PARTICLES] or after + before
    return None if _NOBODY.fullmatch(" ".join(words)) else Name(words[-1], tuple(words[:-1]), generation)


def may_be(one: Name, other: Name) -> bool:
    """Whether nothing in the two names contradicts the other, spelling apart."""
    return _spelt_alike(one.family, other.family) and _agree(one, other, exactly=False)


def pairs_of_people(names: Iterable[Name]) -> Iterator[tuple[Name, Name, bool]]:
    """The names that may be one person's, each with the fuller one, and whether that is sure.

    Initials are sure only if they fit one person. A family name alone, or another spelling, never is.
    """
    families: dict[str, list[Name]] = defaultdict(list)
    for name in sorted(set(names), key=lambda name: (name.fullness, name)):
        families[_sound_of(name.family)].append(name)
    for family in families.values():
        fuller: dict[Name, list[Name]] = defaultdict(list)
        for short, full in combinations(family[-_MOST_NAMESAKES:], 2):
            if may_be(short, full):
                fuller[short].append(full)
        for short, options in fuller.items():
            alone = all(may_be(*pair) for pair in combinations(options, 2))
            for full in options:
                yield short, full, alone and short.family == full.family and _agree(short, full, exactly=True)


def _agree(one: Name, other: Name, exactly: bool) -> bool:
    if one.generation != other.generation and (exactly or (one.generation and other.generation)):
        return False
    pairs = list(zip_longest(one.given, other.given, fillvalue=""))
    if exactly:
        # "Franz Schubert" is "Franz Peter Schubert", but "J. Bach" may be any of several.
        whole = len(one.given) == len(other.given) or (pairs[0][0] == pairs[0][1] and len(pairs[0][0]) > 1)
        return whole and all(_shortens(*pair) for pair in pairs)
    return all(_shortens(*pair) or _spelt_alike(*pair) for pair in pairs)


def _shortens(one: str, other: str) -> bool:
    short, full = sorted((one, other), key=len)
    return short == full or (len(short) <= 3 and full.startswith(short))


def _spelt_alike(one: str, other: str) -> bool:
    from rapidfuzz.fuzz import ratio

    return (
        one == other
        or (min(len(one), len(other)) > 3 and ratio(one, other) >= _SPELLING)
        or (len(one) > 4 and _sound_of(one) == _sound_of(other) and len(_sound_of(one)) > 3)
    )


def _sound_of(word: str) -> str:
    """Its consonants, which transliterations mostly share: Tchaikovsky and Tschaikowski."""
    word = re.sub(r"t?s?ch|tsh", "c", word)
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[aeiouyjh]", "", re.sub("[wf]", "v", word))) or word
