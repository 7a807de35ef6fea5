"""A simulated learner, who wants one resource and answers questions about its concepts, now and then wrongly."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from studypath.advisor.dialogue import Action, Dialogue, Policy
from studypath.advisor.moves import CONCEPT
from studypath.advisor.stock import Stock
from studypath.advisor.traits import Traits
from studypath.data.arrays import Flags, Ints, expand
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse

MOST_TURNS = 15
OFFERS = 3
FAILED = MOST_TURNS + 1
"""Stands for the turns of a conversation that did not succeed."""
_FEWEST_CONCEPTS = 3
_MOST_HELD_OUT = 4000


@dataclass(frozen=True, eq=False)
class Case:
    history: Histories
    wanted: int
    concepts: frozenset[int]
    """Those to which the truthful answer is yes."""
    opening: int

    def start(self, stock: Stock) -> Dialogue:
        return stock.dialogue(self.history, OFFERS, (CONCEPT,)).wished(self.opening)

    def reply(self, dialogue: Dialogue, action: Action, wrong: bool) -> Dialogue | None:
        """None once an offer holds the wanted resource. Only a question is ever answered wrongly."""
        if isinstance(action, int):
            return dialogue.answered(action, (action in self.concepts) != wrong)
        return None if self.wanted in action else dialogue.declined(action)

    def turns(self, policy: Policy, dialogue: Dialogue, mistakes: Flags) -> int:
        """`mistakes` flags the turns whose answer is wrong, so that policies can be compared on the same luck."""
        for turn, wrong in enumerate(mistakes.tolist(), 1):
            if (replied := self.reply(dialogue, policy(dialogue), wrong)) is None:
                return turn
            dialogue = replied
        return FAILED


def mistakes_of(error_rate: float, random: np.random.Generator) -> Flags:
    return random.random(MOST_TURNS) < error_rate


class Uses(NamedTuple):
    """Each learner's first step on each offered resource or on a part of it, history by history and in order."""

    history: Ints
    step: Ints
    resource: Ints

    @staticmethod
    def of(histories: Histories, catalogue: Catalogue, offered: Flags, rows: Ints) -> "Uses":
        starts = Sparse.one_per_row(np.arange(len(catalogue)), 1, len(catalogue)) + catalogue.wholes
        starts = starts.where(offered[starts.columns])
        row, step = expand(histories.begin[rows], histories.end[rows])
        place, entry = starts.entries(histories.steps.resource[step])
        uses = Uses(rows[row[place]], step[place], starts.columns[entry])
        pairs = uses.history.astype(np.int64) * len(catalogue) + uses.resource
        return uses.where(np.sort(np.unique(pairs, return_index=True)[1]))

    def where(self, kept: Flags | Ints) -> "Uses":
        return Uses(*(column[kept] for column in self))

    def positive(self, histories: Histories) -> "Uses":
        """As in the paper, what was left before its middle does not count."""
        steps = histories.steps
        return self.where((steps.strength[self.step] > 0) & ~(steps.progress[self.step] < 0.5))


@dataclass(frozen=True)
class HeldOut:
    """Up to half of the learners, each as they stood before the last resource that was new to them."""

    training: Histories
    before: Histories
    wanted: Ints

    @staticmethod
    def of(histories: Histories, catalogue: Catalogue, offered: Flags, random: np.random.Generator) -> "HeldOut":
        rows = random.permutation(len(histories))[: min(len(histories) // 2, _MOST_HELD_OUT)]
        uses = Uses.of(histories, catalogue, offered, rows)
        last = uses.where(np.diff(uses.history, append=-1) != 0)
        last = last.where((last.step > histories.begin[last.history]) & (histories.steps.strength[last.step] > 0))
        end = histories.end.copy()
        end[last.history] = last.step
        training = histories.prefixes(np.arange(len(histories)), end)
        return HeldOut(training, training.take(last.history), last.resource)


class Wishes:
    """Makes cases. The truth is what authors say a resource teaches, or where they say nothing what was inferred."""

    def __init__(self, stock: Stock) -> None:
        curriculum, catalogue = stock.traits.curriculum, stock.recommender.catalogue
        authored = replace(curriculum, teaches=curriculum.teaches.where(~curriculum.teaches.inferred))
        truth = Traits.of(catalogue, authored, stock.wanted, stock.public).taught
        self._truth = truth if len(truth.columns) else stock.traits.taught
        self._breadth = self._truth.column_sums()
        self._fewest = min(_FEWEST_CONCEPTS, max(self._truth.lengths.max(initial=0), 1))
        self._stock = stock

    def of_known(self, held_out: HeldOut) -> list[Case]:
        histories = (held_out.before.take(slice(row, row + 1)) for row in range(len(held_out.before)))
        return list(self._cases(zip(histories, held_out.wanted.tolist(), strict=True)))

    def of_newcomers(self, count: int, random: np.random.Generator) -> list[Case]:
        """They have no history, and want each resource at most once."""
        wanted = random.permutation(np.flatnonzero(self._truth.lengths >= self._fewest))[:count]
        return list(self._cases((self._stock.stranger, resource) for resource in wanted.tolist()))

    def _cases(self, wishes: Iterable[tuple[Histories, int]]) -> Iterator[Case]:
        recommender = self._stock.recommender
        for history, wanted in wishes:
            concepts = list(self._truth.row(wanted))
            if len(concepts) >= self._fewest and recommender.mask(history, self._stock.wanted)[0, wanted] == 0:
                yield Case(history, wanted, frozenset(concepts), concepts[self._breadth[concepts].argmax()])
