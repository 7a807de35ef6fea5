"""Choosing which phrases become concepts."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.graph.concepts import words
from studypath.graph.concepts.aliases import Alias
from studypath.graph.concepts.grammar import mostly_verbs
from studypath.graph.concepts.linking import Names
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.statements import confidences, taught
from studypath.graph.concepts.teaching import Pairs
from studypath.graph.concepts.termhood import termhood
from studypath.graph.concepts.tokens import Spans, has_tag

WEIGHTS = {"fragment": -2.0, "recurs": 0.25, "listed": 0.8, "foreign": -1.2, "verb": -3.0, "long text": 0.3}
"""For how a resource uses a phrase: only within longer ones, as other resources do, in a list, in a
language whose grammar is unknown, as a word that is mostly a verb, or as a repeated compound in a long text."""

_NO_NAME = "xbTItOSMBC#"
_MANY_DESCRIPTIONS, _TAUGHT_SHARE, _FOREIGN_SHARE = 8, 0.25, 0.12
_BODY_WORDS, _LONG_WORDS = 60, 300


@dataclass(frozen=True)
class Candidates:
    """The distinct phrases that no given concept claims, numbered by first appearance."""

    reading: Reading
    tags: str
    spans: Spans
    examples: list[tuple[int, int]]
    """Where each is first spelt in full."""
    numbers: dict[str, int]
    """By key, second names too."""
    spellings: dict[str, str]
    """Of the second names, by key."""
    termhood: Floats
    is_verb: Flags

    @staticmethod
    def of(reading: Reading, tags: str, phrases: Spans, given: Names, merged: dict[str, Alias]) -> "Candidates":
        tokens = reading.tokens
        numbers: dict[str, int] = {}
        examples: list[tuple[int, int]] = []
        rows = []
        for _, first, stop in phrases.rows():
            key = tokens.key(first, stop)
            if key not in numbers and key not in given.concepts:
                example = merged[key].name if key in merged else (first, stop)
                numbers[key] = numbers.setdefault(tokens.key(*example), len(examples))
                if numbers[key] == len(examples):
                    examples.append(example)
            if key in numbers:
                rows.append((numbers[key], first, stop))
        spellings = {key: tokens.spelling(*alias.other).removesuffix("s") for key, alias in merged.items()}
        odds = np.array([termhood(tokens, tags, *example) for example in examples])
        verbs = mostly_verbs(tokens)
        is_verb = np.array([stop - first == 1 and tokens.normals[first] in verbs for first, stop in examples], bool)
        return Candidates(reading, tags, Spans.of(rows), examples, numbers, spellings, odds, is_verb)

    def signals(self, pairs: Pairs) -> dict[str, Floats | Flags]:
        reading, tokens, spans = self.reading, self.reading.tokens, pairs.spans
        width = len(tokens.tags)
        runs, phrases = spans.first * width + spans.stop, np.sort(self.spans.first * width + self.spans.stop)
        whole = phrases.searchsorted(runs, "right") > phrases.searchsorted(runs)
        mark = tokens.tagged(",C")
        foreign = np.bincount(reading.owner[tokens.among(words.FOREIGN)], minlength=len(reading.length))
        compound = pairs.total(whole & (spans.stop - spans.first > 1)) > 2
        length = np.clip(np.log(np.maximum(reading.length, 1) / _LONG_WORDS), 0, 2) * ~reading.is_summary
        return {
            "verb": self.is_verb[pairs.concept] & ~reading.is_summary[pairs.resource],
            "long text": compound * length[pairs.resource],
            "fragment": 1 - pairs.total(whole) / np.maximum(pairs.count, 1),
            "recurs": np.bincount(pairs.concept)[pairs.concept] > 1,
            "listed": pairs.highest(mark[spans.first - 1] & (mark | tokens.tagged("."))[spans.stop]),
            "foreign": (foreign > _FOREIGN_SHARE * reading.length)[pairs.resource],
        }

    def log_odds(self, pairs: Pairs) -> Floats:
        usage = sum(WEIGHTS[name] * value for name, value in self.signals(pairs).items())
        return np.where(_only_in_title(pairs), -np.inf, pairs.log_odds() + self.termhood[pairs.concept] + usage)

    def linked(self, given: Spans) -> Pairs:
        """Every mention of the phrases that some resource teaches, even within longer phrases that none does."""
        tokens = self.reading.tokens
        claimed = np.zeros(len(tokens.tags), int)
        claimed[given.first] = given.stop
        claimed = np.maximum.accumulate(claimed)
        pairs = Pairs.of(self.reading, self.spans.take(self.spans.stop > claimed[self.spans.first]))
        teaches = taught(pairs, confidences(pairs, self.log_odds(pairs))) > 0
        chosen = set(pairs.concept[teaches].tolist()) - _commonplace(pairs, teaches)
        names = Names()
        for key, number in self.numbers.items():
            if number in chosen:
                names.add(key, number, self.spellings.get(key, key))
        spans = names.find(tokens)
        # A word that is a verb here, or sits in a footer, is no mention.
        named = ~has_tag(self.tags, _NO_NAME)[spans.first] & ~has_tag(self.tags, _NO_NAME + "va")[spans.stop - 1]
        return Pairs.of(self.reading, spans.take(named & (spans.stop > claimed[spans.first])))


def _only_in_title(pairs: Pairs) -> Flags:
    """A lesson's title is often a file's name, so its text must use the phrase too, if only within a longer one."""
    reading, spans, tokens = pairs.reading, pairs.spans, pairs.reading.tokens
    start = reading.offset + np.bincount(reading.owner, reading.is_title[tokens.passage], len(reading.length))
    stop = reading.offset + reading.length
    titled = reading.is_title[pairs.passage]
    has_body = ~reading.is_summary & (stop - start >= _BODY_WORDS)
    unused = has_body[pairs.resource] & (pairs.total(~titled) == 0)
    body = cache(lambda resource: tokens.key(int(start[resource]), stop[resource]))
    for span in np.flatnonzero(titled & unused[pairs.of_span]):
        pair = pairs.of_span[span]
        unused[pair] = tokens.key(spans.first[span], spans.stop[span]) not in body(pairs.resource[pair])
    return unused


def _commonplace(pairs: Pairs, teaches: Flags) -> set[int]:
    """Phrases that many descriptions use, few are about, and no title is mostly made of."""
    reading, spans = pairs.reading, pairs.spans
    described = reading.is_summary[pairs.resource]
    uses, about = np.bincount(pairs.concept, described), np.bincount(pairs.concept, teaches)
    title_words = np.bincount(reading.tokens.passage)[pairs.passage] - 1
    heads = reading.is_title[pairs.passage] & (2 * (spans.stop - spans.first) >= title_words)
    common = np.flatnonzero((uses >= _MANY_DESCRIPTIONS) & (about < _TAUGHT_SHARE * uses))
    return set(common.tolist()) - set(spans.label[heads].tolist())
