"""What a learner can say, as typed moves. They name things by id, so a log of them outlives any build."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from studypath.data.records import AVOIDS, KNOWS, LIKES, Statement
from studypath.errors import StudypathError

CONCEPT, LEVEL, LENGTH, FIELD = FACETS = "concept", "level", "length", "field"
"""What a question can be about."""
KIND = "kind"
"""A wish for a kind changes what is offered at all, so it is never a question."""
SHORT = "short"
"""The value of `LENGTH` that is asked about. A wish for something long is a wish against it."""
_AT_MOST = re.compile(r"<=(\d{1,9})")

YES, NO, UNSURE = "yes", "no", "unsure"
"""Answers to a question or an offer."""
WISH, AVOID, KNOW = "wish", "avoid", "know"
"""What a learner says unasked: "I want", "I do not want" and "I already know"."""

_ACTS: dict[str | None, tuple[str, ...]] = {
    **dict.fromkeys((LEVEL, LENGTH, FIELD), (YES, NO, UNSURE, WISH, AVOID)),
    CONCEPT: (YES, NO, UNSURE, WISH, AVOID, KNOW),
    KIND: (WISH, AVOID),
    None: (YES, NO, UNSURE, AVOID, KNOW),
}
"""What can be said of each facet, and under None of resources."""
_STANCES = {YES: LIKES, WISH: LIKES, NO: AVOIDS, AVOID: AVOIDS, KNOW: KNOWS}


class Trait(NamedTuple):
    """Something that a resource has or lacks."""

    facet: str
    value: str
    """A concept's id, `SHORT` or a limit, a kind, or a case-folded level or field; a field has spaces for - and _."""

    @staticmethod
    def at_most(seconds: int) -> "Trait":
        return Trait(LENGTH, f"<={seconds}")

    @property
    def limit(self) -> int | None:
        """The seconds of a trait made by `at_most`."""
        found = _AT_MOST.fullmatch(self.value) if self.facet == LENGTH else None
        return int(found[1]) if found else None


class Move(NamedTuple):
    """It is about a trait or about resources, never both."""

    act: str
    trait: Trait | None = None
    resources: tuple[str, ...] = ()

    @staticmethod
    def from_json(stored: list[Any]) -> "Move":
        act, trait, resources = stored
        return Move(act, trait and Trait(*trait), tuple(resources))

    @property
    def accepts(self) -> bool:
        return self.act == YES and bool(self.resources)


def checked(move: Move) -> Move:
    acts = _ACTS.get(move.trait.facet if move.trait else None, ())
    if move.act not in acts or bool(move.trait) == bool(move.resources):
        raise StudypathError(f"The advisor has no such move as {move!r}.")
    return move


def in_force(moves: Iterable[Move]) -> list[Move]:
    """The moves less those that a later one about the same trait, or about length, overrules."""
    latest: dict[Trait | str | int, Move] = {}
    for place, move in enumerate(moves):
        subject = LENGTH if move.trait and move.trait.facet == LENGTH else move.trait or place
        latest.pop(subject, None)
        latest[subject] = move
    return list(latest.values())


def statements_of(moves: Iterable[Move], learner: str, time: float) -> Iterator[Statement]:
    """What outlasts the conversation: the learner's word on concepts and resources."""
    for act, trait, resources in moves:
        if act in _STANCES:
            subjects = (trait.value,) if trait and trait.facet == CONCEPT else resources
            yield from (Statement(learner, _STANCES[act], subject, time) for subject in subjects)
