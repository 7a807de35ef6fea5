"""All that is stored of a conversation."""

import json
from dataclasses import dataclass, replace
from typing import NamedTuple

from studypath.advisor.moves import CONCEPT, FIELD, KNOW, UNSURE, WISH, Move, Trait, in_force, statements_of
from studypath.data.records import Statement

NO_TURN = Move(UNSURE)


class Entry(NamedTuple):
    """What the learner said in one reply, which is what one "undo" takes back."""

    time: float
    moves: tuple[Move, ...]
    answering: Move = NO_TURN
    """The turn that it replied to."""
    anew: bool = False
    """It starts again: of what came before, only what the learner knows still counts."""


@dataclass(frozen=True)
class Log:
    offers: int
    ask: tuple[str, ...]
    language: str
    history: tuple[str, ...]
    """Resources that count as taken, beside the learner's stored events."""
    entries: tuple[Entry, ...]
    """The first is the opening."""
    pending: Move = NO_TURN
    """The turn that waits for an answer, as the move of leaving it unanswered."""

    @staticmethod
    def from_json(text: str) -> "Log":
        stored = json.loads(text)
        entries = tuple(
            Entry(time, tuple(map(Move.from_json, moves)), Move.from_json(answering), *anew)
            for time, moves, answering, *anew in stored["entries"]
        )
        ask, history, pending = tuple(stored["ask"]), tuple(stored["history"]), Move.from_json(stored["pending"])
        return Log(stored["offers"], ask, stored["language"], history, entries, pending)

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @property
    def started(self) -> float:
        return self.entries[0].time

    @property
    def moves(self) -> list[Move]:
        moves: list[Move] = []
        for entry in self.entries:
            if entry.anew:
                moves = [move for move in in_force(moves) if move.act == KNOW]
            moves += entry.moves
        return in_force(moves)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The resources that the latest reply took up."""
        return tuple(resource for move in self.entries[-1].moves if move.accepts for resource in move.resources)

    @property
    def shown(self) -> tuple[str, ...]:
        """The offer that waits, or that has just been taken up."""
        return (self.entries[-1].answering if self.accepted else self.pending).resources

    @property
    def topics(self) -> list[Trait]:
        """The concepts and fields of the latest reply to ask for any, unless they have been overruled."""
        standing = {move for move in self.moves if move.act == WISH}
        for entry in reversed(self.entries[1:]):
            wished = (move.trait for move in entry.moves if move in standing)
            if topics := [trait for trait in wished if trait and trait.facet in (CONCEPT, FIELD)]:
                return topics
        return []

    def undone(self) -> "Log":
        """Without the last reply, at the turn that it answered."""
        return replace(self, entries=self.entries[:-1], pending=self.entries[-1].answering)

    def statements(self, learner: str) -> list[Statement]:
        return [said for entry in self.entries for said in statements_of(entry.moves, learner, entry.time)]
