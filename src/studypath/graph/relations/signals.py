"""Everything that speaks for one concept coming before another, as numbers for chosen pairs."""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.graph.corpus import Corpus, Extraction, numbered
from studypath.graph.facts import INFERRED, PREREQUISITE_OF, Fact
from studypath.graph.relations.matrices import (
    Matrix,
    at,
    counted,
    flags,
    lengths,
    matches,
    product,
    shared,
    strongest,
    unit_rows,
)
from studypath.graph.relations.names import has_name
from studypath.graph.relations.sequences import started_before
from studypath.graph.relations.statements import DEFINING, IN_NAME, KIND, NEEDED, PEER, USED, Statements
from studypath.graph.relations.usage import Usage

_CANDIDATES = 200_000
_PER_SOURCE = 3, 40
"""The least and most candidates that each source of evidence proposes for a concept."""
_BROADEST_SECTION = 300
_LINKED_RESOURCES = 30


class Signals:
    def __init__(
        self, corpus: Corpus, extraction: Extraction, known: Sequence[Fact] = (), histories: Histories | None = None
    ) -> None:
        self.corpus, self.concepts = corpus, extraction.concepts
        self.usage = usage = Usage.of(corpus, extraction, known)
        self.statements = Statements(corpus, extraction.concepts, extraction.mentions)
        self.present = flags(usage.sections)

        def links(relation: str) -> Matrix:
            pairs = numbered(known, relation, corpus.resources, corpus.resources)
            return flags(counted(*pairs, 1, (len(corpus.resources),) * 2))

        wholes = strongest(links("part_of"), 3)
        self.within = usage.homes + (usage.homes + usage.homes @ wholes) @ wholes
        """The homes, and the modules and courses that hold them."""
        lessons = np.ravel([(lesson, n) for n, listed in enumerate(corpus.syllabuses) for lesson in listed])
        courses = counted(lessons[::2], lessons[1::2], 1, (len(corpus.resources), len(corpus.syllabuses)))
        self._courses = unit_rows((usage.homes @ courses).power(2))
        self.resource_order = links(PREREQUISITE_OF)
        self.learners = started_before(histories, len(corpus.resources))
        lead = (self.learners - self.learners.T).multiply((self.learners + self.learners.T).power(-1.0))
        self._followed = product(usage.homes, lead.maximum(0).tocsr(), _LINKED_RESOURCES)
        self._unlocked = product(self.within, self.resource_order, _LINKED_RESOURCES)
        self._weighted, self._dwelt_on = unit_rows(usage.loose.log1p()), usage.loose.copy()
        self._dwelt_on.data /= self._dwelt_on.data + 2
        # A concept that courses require is in wide use, even if no lesson here names it.
        asked, wording, self._spread = np.diff(usage.required.indptr), usage.wording, np.diff(usage.loose.indptr)
        self._breadth, self._shortness = np.log1p(self._spread + asked), -2 * np.log(wording.length + 0.1)
        self._commonness, self._words = wording.spread + np.log1p(asked), flags(wording.words)

    def candidates(self) -> tuple[Ints, Ints]:
        """Pairs that some evidence ties together, each once."""
        usage, count = self.usage, len(self.concepts)
        keep = int(np.clip(_CANDIDATES // (10 * count), *_PER_SOURCE))
        named = strongest(self._weighted.T, _BROADEST_SECTION)
        taught, near = strongest(self.within.T, _LINKED_RESOURCES), unit_rows(usage.paragraphs)
        tied = product(usage.home_sections, named, keep) + product(near, near.T, keep)
        tied += product(usage.home_sections, flags(named).multiply(np.log1p(np.diff(self.present.indptr))), keep)
        tied += product(self._followed + self._unlocked, taught, keep) + product(self.within, usage.required.T, keep)
        tied += sum(self.statements.counts.values())
        first, second = (tied + tied.T).nonzero()
        # A discovered concept may well be a nameless one under its name, so the two are never paired.
        nameless = np.array([not has_name(concept) for concept in self.concepts])
        discovered = np.array([concept.origin == INFERRED for concept in self.concepts])
        side = nameless.astype(int) - discovered
        kept = (first < second) & (side[first] * side[second] >= 0)
        return first[kept], second[kept]

    def alike(self, keep: int) -> Matrix:
        """Each concept's nearest others by the sections that name them and the words of their names."""
        from scipy.sparse import hstack

        words = unit_rows(self.usage.wording.words)
        profile = hstack([self._weighted, 0.8 * words], "csr")
        return product(profile, strongest(profile.T, _BROADEST_SECTION), keep)

    def traits(self) -> list[Floats]:
        """What each concept is like alone. It depends on a catalogue's size, so only its own labels can weigh them."""
        usage = self.usage
        counts = [np.diff(rows.indptr) for rows in (usage.sections, usage.loose)]
        order = [self.within @ self.resource_order.sum(axis) for axis in (0, 1)]
        place = usage.centre.sum(1) / (np.diff(usage.centre.indptr) + 0.1)
        return [*counts, *order, usage.wording.length, usage.wording.spread, place]

    def of(self, first: Ints, second: Ints) -> dict[str, Floats]:
        """Each signal has two rows: for `first` before `second`, and for `second` before `first`."""
        usage, found = self.usage, {}
        source, target = np.stack([first, second]), np.stack([second, first])

        def either_way(values: Floats) -> Floats:
            return np.stack([values, values])

        def opposed(values: Floats) -> Floats:
            return np.stack([values, -values])

        def reaching(homes: Matrix, named: Matrix) -> Floats:
            """The share of the target's homes that are in the source's row."""
            return matches(homes, target.ravel(), named, source.ravel()).dot().reshape(2, -1)

        def two_way(name: str, values: Floats) -> None:
            found[name], found[f"{name}_back"] = values, values[::-1]

        def lead(values: Floats) -> Floats:
            return np.tanh((values[source] - values[target]) / 2)

        alike, spread = shared(self._weighted, first, second), self._spread
        found["alike"], found["breadth"] = either_way(alike.dot()), lead(self._breadth)
        two_way("section_share", np.sqrt(alike.total() / (spread[target] + 1)))
        together = shared(usage.paragraphs, first, second).total()
        found["paragraph_share"] = np.sqrt(together / (lengths(usage.paragraphs, target) + 1))
        two_way("reference", reaching(usage.home_sections, self.present))
        found["loose_reference"] = reaching(usage.home_sections, self._dwelt_on)
        wording = usage.wording
        found["shared_words"] = reaching(self._words, wording.words)
        found["shorter_name"] = lead(self._shortness)
        found["commoner_words"] = lead(self._commonness)
        placed = (lengths(self._courses, source) > 0).all(0)
        apart = either_way((1 - shared(self._courses, first, second).dot()) * placed)
        found["other_course"], found["everyday_word"] = apart, apart * wording.everyday[source]
        # A long lesson names general concepts in passing, so there a shared topic counts for more than generality.
        long = found["long_lesson"] = usage.home_length[target]
        found["long_and_general"] = long * (found["breadth"] + found["commoner_words"] + found["shorter_name"])
        found["long_and_alike"] = long * found["alike"]
        found["required"] = np.minimum(reaching(self.within, usage.required), 1)
        for name, reached in (("resource_order", self._unlocked), ("sequence", self._followed)):
            ahead = np.sqrt(np.minimum(reaching(self.within, reached), 1))
            found[name], found[f"{name}_tie"] = ahead - ahead[::-1], either_way(ahead.min(0))

        both = shared(usage.introduced, first, second)
        gap, courses = both.second - both.first, both.total()
        found["introduced_first"] = opposed(both.total(np.sign(gap)) / (courses + 1))
        found["introduced_lead"] = opposed(both.total(np.tanh(4 * gap)) / np.maximum(courses, 1))
        both = shared(usage.centre, first, second)
        found["taught_near"] = either_way(both.total(np.exp(-5 * abs(both.second - both.first))) / (courses + 1))

        for kind in (NEEDED, USED, DEFINING, IN_NAME, KIND, PEER):
            times = at(self.statements.counts[kind], source.ravel(), target.ravel()).reshape(2, -1)
            said = times / (times + 1)
            found[kind] = either_way(said.max(0)) if kind == PEER else said - said[::-1]
        return found
