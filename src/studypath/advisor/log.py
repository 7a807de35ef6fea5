"""All that is stored of a conversation."""

import json
from dataclasses import dataclass, replace
from typing import NamedTuple

from studypath.advisor.moves import CONCEPT, FIELD, KNOW, NO, UNSURE, WISH, Move, Trait, in_force, statements_of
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
            elif any(map(_names_topic, entry.moves)):
                # What was refused before the learner said what they want may be just that.
                moves = [move._replace(act=UNSURE) if move.act == NO and move.resources else move for move in moves]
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
        standing = set(filter(_names_topic, self.moves))
        for entry in reversed(self.entries[1:]):
            if topics := [move.trait for move in entry.moves if move.trait and move in standing]:
                return topics
        return []

    @property
    def limit(self) -> Trait | None:
        """The time that a resource may take."""
        return next((move.trait for move in self.moves if move.act == WISH and move.trait and move.trait.limit), None)

    def undone(self) -> "Log":
        """Without the last reply, at the turn that it answered."""
        return replace(self, entries=self.entries[:-1], pending=self.entries[-1].answering)

    def statements(self, learner: str) -> list[Statement]:
        return [said for entry in self.entries for said in statements_of(entry.moves, learner, entry.time)]


def _names_topic(move: Move) -> bool:
    return move.act == WISH and move.trait is not None and move.trait.facet in (CONCEPT, FIELD)
