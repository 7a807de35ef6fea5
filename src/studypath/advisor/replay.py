"""From a log of moves to a dialogue over the model now in use."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from studypath.advisor.dialogue import Dialogue
from studypath.advisor.log import Log
from studypath.advisor.moves import AVOID, CONCEPT, KIND, KNOW, UNSURE, WISH, YES, Move, Trait
from studypath.advisor.stock import COURSES, Stocks
from studypath.data.records import AVOIDS, KNOWS, LACKS, LIKES, OPTS_OUT
from studypath.engine.standing import Standing


class _Result(NamedTuple):
    start: Dialogue
    known: list[int]
    moves: list[Move]
    dialogue: Dialogue


class Replay:
    """It keeps its last result, so that a further move costs only its own work."""

    def __init__(self, stocks: Stocks) -> None:
        self._stocks = stocks
        self._basis: tuple[object, ...] = ()
        self._starts: dict[tuple[str, ...], Dialogue] = {}
        self._last: _Result | None = None

    def dialogue(self, standing: Standing, log: Log) -> Dialogue:
        # What was wanted in other conversations says little of this one, and this one's words are in its log.
        said = [one for one in standing.statements if one.stance not in (LIKES, AVOIDS) and one.time < log.started]
        said += [one for one in standing.statements if one.stance == OPTS_OUT and one not in said]
        standing, moves = replace(standing, statements=said), log.moves
        start, known = self._start(standing, log, moves), _known(standing, moves)
        last = self._last
        if not (last and last.start is start and last.known == known and last.moves == moves[: len(last.moves)]):
            last = _Result(start, known, [], start.knowing(np.array(known)) if known else start)
        dialogue = last.dialogue
        for move in moves[len(last.moves) :]:
            dialogue = _after(dialogue, move, standing)
        self._last = _Result(start, known, moves, dialogue)
        return dialogue

    def _start(self, standing: Standing, log: Log, moves: list[Move]) -> Dialogue:
        """Over the first choice of kinds that meets the latest wish for a concept, or else has anything to offer.

        So a limit of time that no course on the topic keeps to brings lessons.
        """
        wishes = [move.trait for move in moves if move.act == WISH and move.trait and move.trait.facet == CONCEPT]
        if limit := log.limit:
            topics = log.topics or wishes[-1:]
            for kinds in _choices_of_kinds(standing, moves):
                start = self._over(standing, log, kinds)
                if any(is_met(start, limit, topic) for topic in topics or [limit]):
                    return start
        tried = []
        for kinds in _choices_of_kinds(standing, moves):
            tried.append(start := self._over(standing, log, kinds))
            if is_met(start, wishes[-1]) if wishes else start.belief.open.any():
                return start
        return max(tried, key=lambda start: bool(start.belief.open.any()))

    def _over(self, standing: Standing, log: Log, kinds: tuple[str, ...]) -> Dialogue:
        basis = standing.events, standing.memberships, standing.statements
        if basis != self._basis:
            self._basis, self._starts = basis, {}
        stock = self._stocks.of(standing, kinds)
        if kinds not in self._starts or self._starts[kinds].traits is not stock.traits:
            self._starts[kinds] = stock.dialogue(standing.history, log.offers, log.ask)
        return self._starts[kinds]


def is_met(dialogue: Dialogue, *traits: Trait) -> bool:
    """Whether anything that can be offered has all of the traits, or narrower ones."""
    return bool(np.all([dialogue.belief.open, *map(dialogue.belief.fit_of, traits)], axis=0).any())


def _choices_of_kinds(standing: Standing, moves: list[Move]) -> Iterator[tuple[str, ...]]:
    """The kind that was asked for last, then courses, then what learners use, then anything but modules."""
    said = [(move.act, move.trait.value) for move in moves if move.trait and move.trait.facet == KIND]
    avoided = {kind for act, kind in said if act == AVOID}

    def choice(kinds: Iterable[str]) -> tuple[str, ...]:
        # No resource has the empty kind, whereas no kinds at all would mean the usual ones.
        return tuple(sorted(set(kinds) - avoided)) or ("",)

    yield from [(kind,) for act, kind in said if act == WISH][-1:]
    if standing.catalogue.courses.sum() > 1:  # A lone course is no choice
        yield choice(COURSES)
    yield choice(standing.recommender.usual_kinds)
    yield choice(set(standing.catalogue.kinds) - {"module"})


def _known(standing: Standing, moves: list[Move]) -> list[int]:
    """The concepts that the learner has claimed, now or earlier, less those that they have since asked for."""
    latest = {said.subject: said.stance == KNOWS for said in standing.statements if said.stance in (KNOWS, LACKS)}
    latest |= {move.trait.value: move.act == KNOW for move in moves if move.trait and move.trait.facet == CONCEPT}
    index = standing.curriculum.index
    return [index[id] for id, knows in latest.items() if knows and id in index]


def _after(dialogue: Dialogue, move: Move, standing: Standing) -> Dialogue:
    """A move about something that is gone, or that no resource has, changes nothing."""
    if move.resources:
        numbers = standing.catalogue.numbers(move.resources)
        return dialogue if move.accepts else dialogue.declined(numbers, surely=move.act != UNSURE)
    if move.act == WISH and move.trait and move.trait.limit:
        return dialogue.limited(move.trait)
    trait = move.trait and dialogue.traits.number(move.trait)
    if trait is None or move.act == KNOW:
        return dialogue
    if move.act in (WISH, AVOID):
        return dialogue.wished(trait, move.act == WISH)
    return dialogue.answered(trait, None if move.act == UNSURE else move.act == YES)
