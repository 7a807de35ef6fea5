"""Why a pair was linked, in quotations and in sentences that state what was counted."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from studypath.data.arrays import Floats, Ints, expand
from studypath.data.segments import REQUIREMENTS
from studypath.graph.corpus import Mentions
from studypath.graph.facts import Evidence
from studypath.graph.relations.matrices import Matches, Matrix, at, least, matches, shared
from studypath.graph.relations.sequences import WINDOW
from studypath.graph.relations.signals import Signals
from studypath.graph.relations.statements import DEFINING, IN_NAME, KIND, NEEDED, PEER, USED

_MOST = 3

_Found = Iterator[tuple[int, Evidence]]
"""A pair's place in the arrays, with one piece of evidence for it."""


class Witness:
    def __init__(self, signals: Signals, mentions: Mentions) -> None:
        self._signals, self._mentions = signals, mentions
        self._corpus, self._usage = signals.corpus, signals.usage

    def for_prerequisites(self, source: Ints, target: Ints, learned: bool) -> list[tuple[Evidence, ...]]:
        stated, kinds = self._signals.statements.evidence, (NEEDED, DEFINING, USED, KIND, IN_NAME)
        found = [listed[: _MOST - 1] for listed in stated(kinds, source, target)]
        for kind in (self._required, self._referred, self._resources, self._learners, self._order, self._together):
            room = np.flatnonzero([len(listed) < _MOST for listed in found])
            for pair, evidence in kind(source[room], target[room]):
                if not any(_same_place(evidence, other) for other in found[room[pair]]):
                    found[room[pair]].append(evidence)
        resemblance = Evidence(None, "graph", "The pair resembles the prerequisites that teachers gave or confirmed.")
        return [(*listed, *[resemblance] * learned) for listed in found]

    def for_relatives(self, first: Ints, second: Ints) -> list[tuple[Evidence, ...]]:
        stated = self._signals.statements.evidence
        ways = stated([PEER], first, second), stated([PEER], second, first)
        found = [one or other for one, other in zip(*ways, strict=True)]
        for pair, evidence in self._together(first, second):
            found[pair].append(evidence)
        return list(map(tuple, found))

    def _required(self, source: Ints, target: Ints) -> _Found:
        for pair, resource in _best(matches(self._signals.within, target, self._usage.required, source)):
            yield pair, self._quote(int(self._first_mention[True][source[pair], resource]) - 1)

    def _referred(self, source: Ints, target: Ints) -> _Found:
        """Where a resource that teaches the target names the source."""
        mention = self._first_mention[False]
        found = matches(self._usage.homes, target, mention, source)
        for entry in _leaders(found.pair, found.first):
            yield int(found.pair[entry]), self._quote(int(found.second[entry]) - 1)

    def _resources(self, source: Ints, target: Ints) -> _Found:
        for pair, before, after, _ in _between(self._signals.within, self._signals.resource_order, source, target):
            text = f"{self._covering(before, source[pair])} is a prerequisite of {self._covering(after, target[pair])}"
            yield pair, Evidence(self._corpus.resources[after].id, "order", text[:-1] + ".")

    def _learners(self, source: Ints, target: Ints) -> _Found:
        learners = self._signals.learners
        ahead = learners.multiply(learners > learners.T).tocsr()
        for pair, before, after, count in _between(self._usage.homes, ahead, source, target):
            text = (
                f"{count:,.0f} learners started {self._covering(after, target[pair])} within {WINDOW} resources after "
                f"{self._covering(before, source[pair])[:-1]}."
            )
            yield pair, Evidence(self._corpus.resources[after].id, "sequences", text)

    def _order(self, source: Ints, target: Ints) -> _Found:
        both = shared(self._usage.introduced, source, target)
        earlier, courses = both.total(both.first < both.second), both.total()
        for pair in np.flatnonzero(2 * earlier > courses).tolist():
            where = (
                "the one course that covers"
                if courses[pair] == 1
                else f"{earlier[pair]:.0f} of the {courses[pair]:.0f} courses that cover"
            )
            text = f"{self._name(source[pair])} comes up before {self._name(target[pair])} in {where} both."
            yield pair, Evidence(None, "order", text)

    def _together(self, source: Ints, target: Ints) -> _Found:
        covering = self._signals.present @ self._usage.by_resource
        together, spread = shared(covering, source, target).total(), np.diff(covering.indptr)
        for pair in np.flatnonzero(together).tolist():
            one, other = source[pair], target[pair]
            text = (
                f"Resources that cover {self._name(one)}: {spread[one]:,}; {self._name(other)}: {spread[other]:,}; "
                f"both: {together[pair]:,.0f}."
            )
            yield pair, Evidence(None, "graph", text)

    def _covering(self, resource: int, concept: int) -> str:
        one = self._corpus.resources[resource]
        return f"“{one.title or one.id}”, which covers {self._name(concept)},"

    def _name(self, concept: int) -> str:
        return f"“{self._signals.concepts[concept].name}”"

    def _quote(self, mention: int) -> Evidence:
        found = self._mentions
        return self._corpus.evidence(int(found.passage[mention]), int(found.begin[mention]), int(found.end[mention]))

    @cached_property
    def _first_mention(self) -> dict[bool, Matrix]:
        """Concepts by resources, in requirements and elsewhere: one more than the number of the first mention."""
        corpus, mentions = self._corpus, self._mentions
        asked = np.array([passage.modality == REQUIREMENTS for passage in corpus.passages], bool)[mentions.passage]
        chosen = {side: np.flatnonzero(asked == side) for side in (True, False)}
        return {
            side: least(mentions.concept[kept], corpus.owner[mentions.passage[kept]], kept + 1, self._usage.homes.shape)
            for side, kept in chosen.items()
        }


def _same_place(one: Evidence, other: Evidence) -> bool:
    return one.resource is not None and one._replace(text="") == other._replace(text="")


def _leaders(pair: Ints, weight: Floats) -> list[int]:
    """The entry of greatest weight for each pair that has any."""
    order = np.lexsort((-weight, pair))
    return order[np.unique(pair[order], return_index=True)[1]].tolist()


def _best(found: Matches) -> list[tuple[int, int]]:
    return [(int(found.pair[entry]), int(found.column[entry])) for entry in _leaders(found.pair, found.first)]


def _between(homes: Matrix, links: Matrix, source: Ints, target: Ints) -> Iterator[tuple[int, int, int, float]]:
    """For each pair, the weightiest link from a home of the source to a home of the target, with its value."""
    if not links.nnz:
        return
    pair, before = expand(homes.indptr[source], homes.indptr[source + 1])
    row, after = expand(homes.indptr[target[pair]], homes.indptr[target[pair] + 1])
    value = at(links, homes.indices[before[row]], homes.indices[after])
    row, after, value = row[value > 0], after[value > 0], value[value > 0]
    pair, before = pair[row], before[row]
    for entry in _leaders(pair, homes.data[before] * homes.data[after] * np.log1p(value)):
        yield int(pair[entry]), int(homes.indices[before[entry]]), int(homes.indices[after[entry]]), value[entry]
