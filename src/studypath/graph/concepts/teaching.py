"""Telling a resource that teaches a concept from one that mentions it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.segments import SCREEN, SPEECH, TITLE
from studypath.graph.concepts.cues import defined
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.tokens import Spans

WEIGHTS = {
    "bias": -1.6,
    "length": -0.12,
    "title": 1.9,
    "heading": 1.5,
    "defined": 1.7,
    "role": 0.3,
    "repeats": 0.9,
    "spread": 0.5,
    "early": 0.6,
    "emphasis": 1.5,
    "spoken and shown": 0.8,
    "introduced": 0.7,
    "focus": 0.8,
    "summary": 1.4,
    "summary length": -0.4,
    "summary title": -0.7,
    "summary widespread": -1.0,
}
"""Log odds that a resource teaches a concept, for each unit of a signal."""

_USUAL_WORDS = 120


@dataclass(frozen=True)
class Pairs:
    """Each resource and concept with a mention, ordered by resource and then by concept."""

    reading: Reading
    spans: Spans
    resource: Ints
    concept: Ints
    of_span: Ints
    defining: Flags
    """For each span."""

    @staticmethod
    def of(reading: Reading, spans: Spans) -> "Pairs":
        width = int(spans.label.max(initial=0)) + 1
        cells, of_span = np.unique(reading.owner[spans.first] * width + spans.label, return_inverse=True)
        defining = defined(reading.tokens, spans, reading.after_naming)
        return Pairs(reading, spans, cells // width, cells % width, of_span, defining)

    def of_concepts(self, kept: Flags) -> "Pairs":
        """Only the flagged concepts, which are renumbered from 0."""
        spans, pairs, number = kept[self.spans.label], kept[self.concept], kept.cumsum() - 1
        label, first, stop = self.spans.take(spans)
        columns = self.resource[pairs], number[self.concept[pairs]], (pairs.cumsum() - 1)[self.of_span[spans]]
        return Pairs(self.reading, Spans(number[label], first, stop), *columns, self.defining[spans])

    @cached_property
    def passage(self) -> Ints:
        return self.reading.tokens.passage[self.spans.first]

    @cached_property
    def required(self) -> Flags:
        """For each span, whether it is in the resource's requirements."""
        return self.reading.required[self.spans.first]

    @cached_property
    def count(self) -> Floats:
        """Mentions outside the requirements, which `total` and `highest` leave out too."""
        return self.total(np.ones(len(self.passage)))

    def total(self, values: Floats | Flags) -> Floats:
        return np.bincount(self.of_span, values * ~self.required, len(self.concept)).astype(float)

    def highest(self, values: Floats | Flags | Ints) -> Floats:
        return highest_of(self.of_span, values * ~self.required, len(self.concept))

    def signals(self) -> dict[str, Floats | Flags | float]:
        reading, passage, resource = self.reading, self.passage, self.resource
        modality, owner = reading.modality[passage], resource[self.of_span]
        count = self.count
        place = (self.spans.first - reading.offset[owner]) / reading.length[owner]
        early, titled = self.highest(1 - place), reading.is_title[passage]
        shown = self.highest(np.isin(modality, (SCREEN, TITLE)) & ~titled)
        summary, others = reading.is_summary[resource], np.bincount(self.concept, count > 0)[self.concept] - (count > 0)
        length = np.log(np.maximum(reading.length[resource] / _USUAL_WORDS, 1))
        density = count / np.sqrt(reading.length[resource])
        return {
            "bias": 1.0,
            "length": length,
            "title": self.highest(titled),
            "heading": self.highest((modality == TITLE) & ~titled),
            "defined": self.highest(self.defining),
            "role": self.highest(reading.role[passage]),
            "repeats": np.log(np.maximum(count, 1)),
            "spread": self.highest(place) + early - 1,
            "early": early,
            "emphasis": self.highest(reading.emphasis[passage]),
            "spoken and shown": shown * self.highest(modality == SPEECH),
            "introduced": self._introduced(count),
            "focus": ~summary * (density / np.maximum(highest_of(self.concept, density)[self.concept], 1e-9) - 1),
            "summary": summary,
            "summary length": summary * length,
            "summary title": summary * self.highest(titled),
            "summary widespread": summary * np.log1p(20 * others / (len(reading.length) + 100)),
        }

    def log_odds(self) -> Floats:
        odds = sum((WEIGHTS[name] * value for name, value in self.signals().items()), np.zeros(len(self.concept)))
        return np.where(self.count > 0, odds, -np.inf)

    def _introduced(self, count: Floats) -> Floats:
        """1 for the first lesson of a course to name a concept that later ones use, and -1 for those later ones."""
        course = self.reading.course[self.resource]
        group = np.unique(self.concept * (len(self.reading.course) + 1) + course + 1, return_inverse=True)[1]
        earliness = (count > 0) / (1 + self.reading.position[self.resource])
        first = earliness == highest_of(group, earliness)[group]
        return np.where(first, 1.0, -1.0) * (course >= 0) * (np.bincount(group)[group] > 1)

    def strength(self) -> Floats:
        """How well each span would serve as the place where its concept is taught."""
        reading, passage = self.reading, self.passage
        heading = (reading.modality[passage] == TITLE) & ~reading.is_title[passage]
        cues = 3 * self.defining + 2 * heading + reading.role[passage] + 2 * reading.emphasis[passage]
        # A concept is taught where talk of it begins, not where an agenda first lists it.
        places = self.of_span * (len(reading.owner) + _USUAL_WORDS) + self.spans.first
        ordered = np.sort(places)
        cues = cues + 0.7 * np.log(ordered.searchsorted(places + _USUAL_WORDS) - ordered.searchsorted(places))
        # A title has no second or page, so it yields to any passage that has.
        return cues - 3 * reading.is_title[passage] - 20 * self.required


def ranks(groups: Ints, scores: Floats) -> Ints:
    """Each item's place in its group, from 0 for the highest score. Earlier items win ties."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - groups[order].searchsorted(groups[order])
    return places


def highest_of(groups: Ints, values: Floats | Flags | Ints, count: int = 0) -> Floats:
    highest = np.zeros(max(count, groups.max(initial=-1) + 1))
    np.maximum.at(highest, groups, values.astype(float))
    return highest
