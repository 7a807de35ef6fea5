"""From what people type to the concepts and resources that they mean. Nothing here names what a learner may not see."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.search.lookups import lookups_of, top
from studypath.search.spellings import ALIAS, LESSON, folded, key_of, normal_words, spellings_of, worded
from studypath.search.wishes import Word, subject_of, words_of

EXACT, RESPELT, STATED, MISTYPED, WITHIN = 1.0, 0.98, 0.95, 0.9, 0.7
"""Scores: an id or name; its plural or other spelling; a name that a sentence asks for; a name with a slip in it; and
the least for a name that holds every word. Names that merely look alike score under that."""

LONGEST_TEXT = 2000
_LONGEST_NAME = 12
"""In words, within a sentence."""
_WORDS_COMPARED = 12
_LEAST_LIKENESS = 40
_ARTICLE = re.compile(r"^\s*(?:the|an?)\s+", re.IGNORECASE)
_NUMBERING = re.compile(r"\d+|\b(?:[ivx]+|[a-z])\b")


class Mention(NamedTuple):
    node: int
    start: int
    end: int
    """`text[start:end]` is the name as it was typed."""


class UnknownName(StudypathError):
    """Nothing has the name, or several things do. `nearest` holds the id and name of each that may be meant."""

    def __init__(self, standing: Standing, problem: str, nodes: Iterable[int]) -> None:
        self.nearest = [(id_of(standing, node), name_of(standing, node)) for node in nodes]
        listed = ", ".join(name if name == id else f"{name} ({id})" for id, name in self.nearest)
        super().__init__(f"{problem} Nearest: {listed}." if listed else problem)


def id_of(standing: Standing, node: int) -> str:
    concepts = standing.curriculum.concepts
    return concepts[node] if node < len(concepts) else standing.catalogue.ids[node - len(concepts)]


def name_of(standing: Standing, node: int) -> str:
    names = standing.curriculum.names
    return names[node] if node < len(names) else standing.catalogue.name(node - len(names))


def nameable(standing: Standing, node: int) -> bool:
    """`Standing.nameable` for one node, without a pass over the whole curriculum."""
    curriculum = standing.curriculum
    if node >= len(curriculum.concepts):
        return bool(standing.visible[node - len(curriculum.concepts)])
    own = curriculum.teaches.source[lookups_of(curriculum).taught_by.unsorted(node)] - len(curriculum.concepts)
    return not len(own) or bool(standing.visible[own].any())


def nearest(standing: Standing, text: str, count: int = 5) -> list[tuple[int, float]]:
    """Nodes of the curriculum that the learner may be told about, the likeliest first. An exact match scores 1.

    Where something has the very id or name, only its namesakes come with it.
    """
    return [(node, score) for node, (score, _) in _matches(standing, text, count).items()][:count]


def resolve(standing: Standing, text: str) -> int:
    """The one node that the text clearly means. Otherwise `UnknownName` names the nearest ones."""
    found = _matches(standing, text, 5)
    grades = list(found.values())
    if not found or grades[0][0] < MISTYPED:
        raise UnknownName(standing, f"Nothing is called {text!r}.", list(found)[:5])
    if (equals := grades.count(grades[0])) > 1:
        raise UnknownName(standing, f"{text!r} may mean several things; give an id.", list(found)[: min(equals, 10)])
    return next(iter(found))


def mentioned(standing: Standing, text: str) -> list[Mention]:
    """The names inside a sentence, in order. The longest wins where two overlap."""
    return _mentions(standing, text, words_of(checked(text)))


def checked(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise StudypathError(f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.")
    return text


def _matches(standing: Standing, text: str, count: int) -> dict[int, tuple[float, int]]:
    """Each node's score and the role of the spelling that gave it, the best first."""
    curriculum = standing.curriculum
    concept, resource = curriculum.index.get(checked(text)), standing.catalogue.index.get(text)
    for node in (concept, None if resource is None else len(curriculum.concepts) + resource):
        if node is not None and nameable(standing, node):
            return {node: (EXACT, 0)}
    if named := _named(standing, text):
        return named
    found: dict[int, tuple[float, int]] = {}
    for node, grade in sorted(_guesses(standing, text, count), key=lambda guess: (-guess[1][0], guess[1][1])):
        found.setdefault(node, grade)
    return found


def _named(standing: Standing, text: str) -> dict[int, tuple[float, int]]:
    spellings = spellings_of(standing)

    def graded(entries: Iterable[int], score: float) -> dict[int, tuple[float, int]]:
        found: dict[int, tuple[float, int]] = {}
        for entry in entries:
            if nameable(standing, node := int(spellings.nodes[entry])):
                found.setdefault(node, (score, int(spellings.roles[entry])))
        return found

    exact = graded(spellings.by_text[folded(text)], EXACT)
    if any(role != LESSON for _, role in exact.values()):
        return exact
    respelt = graded(spellings.by_key[key_of(text)], RESPELT)
    if not exact and any(role != LESSON for _, role in respelt.values()):
        return respelt
    # The lesson "The chain rule" is only one way to the concept "chain rule".
    if lessons := exact or respelt:
        entries = spellings.by_key[key_of(_ARTICLE.sub("", text))]
        return graded((one for one in entries if spellings.roles[one] <= ALIAS), EXACT if exact else RESPELT) | lessons
    return {}


def _mentions(standing: Standing, text: str, words: list[Word]) -> list[Mention]:
    found = []
    for first, word in enumerate(words):
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            name = text[word.start : words[last].end]
            bare = name[0].isalnum() and text[words[last].start].isalnum()
            # "Learning" or "I" may be a concept, but seldom in a sentence.
            naming = any(one.naming for one in words[first : last + 1])
            if bare and naming and (named := _named(standing, name)):
                found.append(Mention(next(iter(named)), word.start, words[last].end))
    taken = np.zeros(len(text), bool)
    kept = []
    for mention in sorted(found, key=lambda one: one.start - one.end):
        if not taken[mention.start : mention.end].any():
            taken[mention.start : mention.end] = True
            kept.append(mention)
    return sorted(kept, key=lambda one: one.start)


def _guesses(standing: Standing, text: str, count: int) -> Iterator[tuple[int, tuple[float, int]]]:
    words = words_of(text)
    mentions = _mentions(standing, text, words)
    spare = [word for word in words if word.telling and not any(m.start <= word.start < m.end for m in mentions)]
    for node, start, end in mentions:
        # "Quantum field theory" does not ask for "field".
        qualified = any(not text[min(word.end, end) : max(word.start, start)].strip() for word in spare)
        yield node, (WITHIN - 0.1 if qualified else STATED, 0)
    subject = subject_of(text, words)
    slipped = any(word.telling and not word.known for word in words)
    terms = [" ".join(normal_words(text[word.start : word.end])) for word in words if word.telling]
    yield from _lookalikes(standing, subject, terms[:_WORDS_COMPARED], slipped, count)


def _lookalikes(
    standing: Standing, subject: str, terms: list[str], slipped: bool, count: int
) -> Iterator[tuple[int, tuple[float, int]]]:
    """Names by their likeness in letters and by the share of the terms that they hold."""
    from rapidfuzz import fuzz, process

    spellings, key = spellings_of(standing), key_of(subject)
    if not key or not len(spellings.nodes):
        return
    entries = spellings.near(key, terms, standing.nameable[spellings.nodes])
    texts = list(map(spellings.text, entries.tolist()))
    spaced = list(map(worded, texts))
    keys = [words.replace(" ", "") for words in spaced]
    likeness = process.cdist([key], keys, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, dtype=np.float64)[0] / 100
    held = np.zeros(len(likeness))
    for term in (f" {term} " for term in terms):
        held += np.fromiter((term in words for words in spaced), bool, len(held))
    held /= max(len(terms), 1)
    scores = np.where(held == 1, WITHIN + 0.15 * likeness, np.maximum(0.69 * likeness, 0.45 * held + 0.24 * likeness))
    for place in np.flatnonzero(likeness >= 0.75).tolist() if slipped else ():
        if _is_slip(subject, texts[place]):
            scores[place] = MISTYPED + 0.04 * likeness[place]
    # A node may have several spellings among the best.
    for place in top(scores, 8 * count):
        yield int(spellings.nodes[entries[place]]), (float(scores[place]), int(spellings.roles[entries[place]]))


def _is_slip(typed: str, name: str) -> bool:
    """A letter or two, but no prefix or number: "aperiodic" is not "periodic", nor "Calculus II" "Calculus I"."""
    from rapidfuzz.distance import OSA

    key, other = key_of(typed), key_of(name)
    allowed = (len(key) >= 5) + (len(key) >= 10)
    numbered_alike = _NUMBERING.findall(folded(typed)) == _NUMBERING.findall(folded(name))
    return key[0] == other[0] and numbered_alike and 0 < OSA.distance(key, other) <= allowed
