"""The `teaches` and `mentions` facts, with their evidence."""

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.graph.concepts.teaching import Pairs, highest_of, ranks
from studypath.graph.facts import INFERRED, KEPT, MENTIONS, TEACHES, Evidence, Fact

NEAR_MISS = 0.4
NEAR_MISSES = 2
"""The most `teaches` facts that one resource sends for review."""

_EVIDENCE = 3
_MENTIONS_PER_TAUGHT = 2


def confidences(pairs: Pairs, log_odds: Floats, used: Ints | int = 0) -> Floats:
    """Concepts past a resource's quota, less what is already `used` of it, fall below `KEPT`, in the same order."""
    quota = pairs.reading.quota
    confidence = 0.99 / (1 + np.exp(-np.maximum(log_odds, -30)))
    surplus = ranks(pairs.resource, log_odds) >= np.maximum(quota - used, quota // 2)[pairs.resource]
    ceiling = highest_of(pairs.resource, confidence * surplus)
    return confidence * np.where(surplus, (KEPT - 0.01) / np.maximum(ceiling[pairs.resource], KEPT - 0.01), 1)


def taught(pairs: Pairs, confidence: Floats) -> Floats:
    """The confidence of each pair that gets a `teaches` fact, and 0 for the others."""
    weak = np.where(confidence < KEPT, confidence, 0)
    near = (weak >= NEAR_MISS) & (ranks(pairs.resource, weak) < NEAR_MISSES)
    return confidence * (near | (confidence >= KEPT))


def state(pairs: Pairs, confidence: Floats, ids: list[str], certainty: Floats, settled: Flags) -> list[Fact]:
    """Each resource's facts, best first. A mention is as certain as its concept, and a `settled` pair needs none."""
    corpus, tokens, spans = pairs.reading.corpus, pairs.reading.tokens, pairs.spans
    teaches = taught(pairs, confidence) > 0
    mentions = (confidence < KEPT) & (certainty[pairs.concept] >= KEPT)
    required = np.bincount(pairs.of_span, pairs.required, len(confidence)) > 0
    room = _MENTIONS_PER_TAUGHT * pairs.reading.quota[pairs.resource]
    mentions &= ranks(pairs.resource, np.where(mentions, 1 + required + confidence, 0)) < room
    mentions &= ~settled

    strength = pairs.strength()
    quoted = np.flatnonzero(ranks(pairs.of_span * len(corpus.passages) + pairs.passage, strength) == 0)
    quoted = quoted[(teaches | mentions)[pairs.of_span[quoted]]]
    place = ranks(pairs.of_span[quoted], strength[quoted])
    quoted = quoted[np.argsort(place, kind="stable")[: np.count_nonzero(place < _EVIDENCE)]]
    evidence: dict[int, tuple[Evidence, ...]] = {}
    columns = pairs.of_span, pairs.passage, tokens.begin[spans.first], tokens.end[spans.stop - 1]
    for pair, passage, begin, end in zip(*(column[quoted].tolist() for column in columns), strict=True):
        evidence[pair] = (*evidence.get(pair, ()), corpus.evidence(passage, begin, end))

    facts = []
    order = np.lexsort((-confidence, pairs.resource))
    for relation, stated, values in (TEACHES, teaches, confidence), (MENTIONS, mentions, certainty[pairs.concept]):
        chosen = order[stated[order]]
        rows = chosen.tolist(), pairs.resource[chosen].tolist(), pairs.concept[chosen].tolist(), values[chosen].tolist()
        facts += [
            Fact(corpus.resources[resource].id, relation, ids[concept], value, INFERRED, evidence[pair])
            for pair, resource, concept, value in zip(*rows, strict=True)
        ]
    return facts
