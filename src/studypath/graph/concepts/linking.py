"""Finding known names in the text."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from studypath.graph.concepts.lexicon import is_word
from studypath.graph.concepts.tokens import Spans, Tokens, key_of, keys_of
from studypath.graph.facts import Concept

_QUALIFIED = re.compile(r"(.+?)\s*[(（]([^()（）]+)[)）]")
_OWN_ID = re.compile(r"(?:concept|skill):(\D.{0,120})")
_LONGEST_NAME = 120
_SHORT = 4
"""An acronym this short that is also a word (MAP, IT) must be written in capitals."""


def is_acronym(word: str) -> bool:
    return 2 <= len(word) <= 10 and " " not in word and 2 * sum(map(str.isupper, word)) > max(len(word) - 1, 2)


class Names:
    """Phrases and the concept that each names. The first claim to a phrase stands."""

    def __init__(self) -> None:
        self.concepts: dict[str, int] = {}
        self._exact: dict[str, str] = {}

    @staticmethod
    def of(concepts: Sequence[Concept], normals: Sequence[tuple[str, ...]]) -> "Names":
        """A concept's name, whose words are `normals`, outranks another's alias, and that a name less its qualifier."""
        claims = [(concept.name, number) for number, concept in enumerate(concepts)]
        keys = [key_of(normals[number]) for name, number in claims if len(name) <= _LONGEST_NAME]
        claims += [(alias, number) for number, concept in enumerate(concepts) for alias in concept.aliases]
        claims = [(name.replace("_", " ").strip(), number) for name, number in claims if len(name) <= _LONGEST_NAME]
        # A discovered concept that a teacher has renamed still answers to the name in its id.
        claims += [(match[1], n) for n, concept in enumerate(concepts) if (match := _OWN_ID.fullmatch(concept.id))]
        claims += [(short, number) for name, number in claims for short in _short_forms(name)]
        keys += keys_of(name for name, _ in claims[len(keys) :])
        names = Names()
        for key, (name, number) in zip(keys, claims, strict=True):
            names.add(key, number, name)
        return names

    def add(self, key: str, concept: int, spelling: str) -> None:
        if key and key not in self.concepts:
            self.concepts[key] = concept
            if spelling.isupper() and (len(spelling) == 1 or (len(spelling) <= _SHORT and is_word(spelling))):
                self._exact[key] = spelling

    def learn(self, tokens: Tokens, synonyms: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> bool:
        """Where one of two runs of tokens names a concept, so does the other. Tells whether that added a name."""
        known = len(self.concepts)
        for runs in synonyms:
            for run, other in runs, runs[::-1]:
                if (concept := self.concepts.get(tokens.key(*run))) is not None:
                    self.add(tokens.key(*other), concept, tokens.spelling(*other).removesuffix("s"))
        return len(self.concepts) > known

    def find(self, tokens: Tokens) -> Spans:
        """The longest match at each place, from left to right, without overlaps."""
        keys = list(self.concepts)
        runs = _runs(tokens, keys)
        fits = ~np.fromiter(map(self._exact.__contains__, keys), bool)[runs.label]
        fits[~fits] = [
            tokens.words[first].removesuffix("s") == self._exact[keys[key]] for key, first, _ in runs.take(~fits).rows()
        ]
        runs = runs.take(fits)
        runs = runs.take(np.argsort(runs.first << 32 | (2**32 - 1 - runs.stop), kind="stable"))
        chosen, free = [], 0
        for place, (first, stop) in enumerate(zip(runs.first.tolist(), runs.stop.tolist(), strict=True)):
            if first >= free:
                chosen.append(place)
                free = stop
        runs = runs.take(np.array(chosen, int))
        return runs._replace(label=np.fromiter(self.concepts.values(), np.int64)[runs.label])


def _runs(tokens: Tokens, keys: list[str]) -> Spans:
    """Every run of tokens that spells one of the keys, labelled with that key's place.

    All runs grow together, a token at a time, for as long as they begin a key. Equal ones are looked up once.
    """
    if not keys:
        return Spans.of(())
    import polars as pl

    order = (listed := pl.Series(keys)).arg_sort()
    ordered, labels = listed.gather(order), order.to_numpy().astype(np.int64)
    begun = pieces = pl.Series(tokens.vocabulary.keys, dtype=pl.String)
    first, which, found = np.arange(len(tokens.kinds)), tokens.kinds, [Spans.of(())]
    while len(first):
        place, stop = np.minimum(ordered.search_sorted(begun).to_numpy(), len(keys) - 1), first + len(found)
        nearest, run = pl.lit(ordered.gather(place)), pl.lit(begun)
        whole, going = pl.select(whole=nearest == run, going=nearest.str.starts_with(run)).to_numpy()[which].T
        found.append(Spans(labels[place[which[whole]]], first[whole], stop[whole]))
        longer = which[going].astype(np.int64) * len(pieces) + tokens.kinds[stop[going]]
        first, (longer, which) = first[going], np.unique(longer, return_inverse=True)
        begun = begun.gather(longer // len(pieces)) + pieces.gather(longer % len(pieces))
    return Spans(*map(np.concatenate, zip(*found, strict=True)))


def _short_forms(name: str) -> Iterable[str]:
    """`Line (geometry)` is written `line`; `Support vector machine (SVM)` is written either way."""
    if match := _QUALIFIED.fullmatch(name):
        yield match[1]
        if is_acronym(match[2]):
            yield match[2]
