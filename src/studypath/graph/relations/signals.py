"""Everything that speaks for one concept coming before another, as numbers for chosen pairs."""

from collections.abc import Sequence

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.histories import Histories
from studypath.graph.corpus import Corpus, Extraction
from studypath.graph.facts import PREREQUISITE_OF, Fact
from studypath.graph.relations.matrices import (
    Matrix,
    at,
    counted,
    flags,
    matches,
    product,
    shared,
    strongest,
    unit_rows,
)
from studypath.graph.relations.sequences import started_before
from studypath.graph.relations.statements import DEFINING, IN_NAME, KIND, NEEDED, PEER, USED, Statements
from studypath.graph.relations.usage import Usage, numbered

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
        self.resource_order = links(PREREQUISITE_OF)
        self.learners = started_before(histories, len(corpus.resources))
        lead = (self.learners - self.learners.T).multiply((self.learners + self.learners.T).power(-1.0))
        self._followed = product(usage.homes, lead.maximum(0).tocsr(), _LINKED_RESOURCES)
        self._unlocked = product(self.within, self.resource_order, _LINKED_RESOURCES)
        self._weighted = usage.sections.copy()
        self._weighted.data = np.log1p(self._weighted.data)
        self._weighted = unit_rows(self._weighted)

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
        return first[first < second], second[first < second]

    def alike(self, keep: int) -> Matrix:
        """Each concept's nearest others by the sections that name them."""
        return product(self._weighted, strongest(self._weighted.T, _BROADEST_SECTION), keep)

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

        for scale, present in (("section", self.present), ("paragraph", usage.paragraphs)):
            spread, together = np.diff(present.indptr), shared(present, first, second).total()
            found[f"{scale}_share"] = np.sqrt(together / (spread[target] + 1))
            found[f"{scale}_share_back"] = found[f"{scale}_share"][::-1]
            found[f"{scale}_overlap"] = either_way(together / (spread[first] + spread[second] - together + 2))
            found[f"{scale}_breadth"] = np.tanh(np.log((spread[source] + 1) / (spread[target] + 1)) / 2)
        found["reference"] = reaching(usage.home_sections, self.present)
        found["reference_back"] = found["reference"][::-1]
        found["required"] = np.minimum(reaching(self.within, usage.required), 1)
        for name, reached in (("resource_order", self._unlocked), ("sequence", self._followed)):
            found[name] = np.sqrt(np.minimum(reaching(self.within, reached), 1))
            found[f"{name}_back"] = found[name][::-1]

        for name, places in (("named", usage.first_in_section), ("introduced", usage.introduced)):
            both = shared(places, first, second)
            found[f"{name}_first"] = opposed(both.total(np.sign(both.second - both.first)) / (both.total() + 1))
        for name, places in (("introduced", usage.introduced), ("centre", usage.centre)):
            both = shared(places, first, second)
            courses = np.maximum(both.total(), 1)
            found[f"{name}_lead"] = opposed(both.total(np.tanh(4 * (both.second - both.first))) / courses)
            found[f"{name}_distance"] = either_way(both.total(np.sqrt(abs(both.second - both.first))) / courses)
        found["same_course"] = either_way(np.minimum(both.total(), 1))

        for kind in (NEEDED, USED, DEFINING, IN_NAME, KIND, PEER):
            times = at(self.statements.counts[kind], source.ravel(), target.ravel()).reshape(2, -1)
            said = times / (times + 1)
            found[kind] = either_way(said.max(0)) if kind == PEER else said - said[::-1]
        return found
