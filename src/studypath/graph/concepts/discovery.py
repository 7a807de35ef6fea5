"""Choosing which phrases become concepts."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.graph.concepts.aliases import Alias
from studypath.graph.concepts.linking import Names
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.statements import confidences, taught
from studypath.graph.concepts.teaching import Pairs
from studypath.graph.concepts.termhood import termhood
from studypath.graph.concepts.tokens import Spans

WEIGHTS = {"fragment": -2.0, "recurs": 0.3, "listed": 0.3, "capitals": 0.3}
"""For how a resource uses a phrase: only within longer ones, as other resources do, in a list, in capitals."""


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
    termhood: Floats

    @staticmethod
    def of(reading: Reading, tags: str, phrases: Spans, given: Names, merged: dict[str, Alias]) -> "Candidates":
        tokens = reading.tokens
        numbers: dict[str, int] = {}
        examples, rows = [], []
        for _, first, stop in phrases.rows():
            key = tokens.key(first, stop)
            if key not in numbers and key not in given.concepts:
                example = merged[key].name if key in merged else (first, stop)
                numbers[key] = numbers.setdefault(tokens.key(*example), len(examples))
                if numbers[key] == len(examples):
                    examples.append(example)
            if key in numbers:
                rows.append((numbers[key], first, stop))
        return Candidates(reading, tags, Spans.of(rows), examples, numbers, termhood(tokens, tags, examples))

    def signals(self, pairs: Pairs) -> dict[str, Floats | Flags]:
        tokens, spans = self.reading.tokens, pairs.spans
        width = len(tokens.tags)
        whole = np.isin(spans.first * width + spans.stop, self.spans.first * width + self.spans.stop)
        mark = tokens.tagged(",C")
        capital = np.array([tokens.words[last][0].isupper() for last in (spans.stop - 1).tolist()], bool)
        return {
            "fragment": 1 - pairs.total(whole) / np.maximum(pairs.count, 1),
            "recurs": np.bincount(pairs.concept)[pairs.concept] > 1,
            "listed": pairs.highest(mark[spans.first - 1] & (mark | tokens.tagged("."))[spans.stop]),
            "capitals": pairs.highest(capital & ~tokens.tagged(".")[spans.stop - 2]),
        }

    def log_odds(self, pairs: Pairs) -> Floats:
        usage = sum(WEIGHTS[name] * value for name, value in self.signals(pairs).items())
        return pairs.log_odds() + self.termhood[pairs.concept] + usage

    def linked(self, given: Spans) -> Pairs:
        """Every mention of the phrases that some resource teaches, even within longer phrases that none does."""
        tokens = self.reading.tokens
        claimed = np.zeros(len(tokens.tags), int)
        claimed[given.first] = given.stop
        claimed = np.maximum.accumulate(claimed)
        pairs = Pairs.of(self.reading, self.spans.take(self.spans.stop > claimed[self.spans.first]))
        chosen = set(pairs.concept[taught(pairs, confidences(pairs, self.log_odds(pairs))) > 0].tolist())
        spellings = {
            tokens.key(first, stop): tokens.words[first].removesuffix("s")
            for _, first, stop in self.spans.take(self.spans.stop - self.spans.first == 1).rows()
            if not tokens.words[first].istitle()
        }
        names = Names()
        for key, number in self.numbers.items():
            if number in chosen:
                names.add(key, number, spellings.get(key, key))
        spans = names.find(tokens)
        # A word that is a verb here, or sits in a footer, is no mention.
        named = np.array([self.tags[last] not in "vx" for last in (spans.stop - 1).tolist()], bool)
        return Pairs.of(self.reading, spans.take(named & (spans.stop > claimed[spans.first])))
