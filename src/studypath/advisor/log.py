"""All that is stored of a conversation."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from studypath.advisor.moves import UNSURE, Move, in_force, statements_of
from studypath.data.records import Statement

NO_TURN = Move(UNSURE)


class Entry(NamedTuple):
    """What the learner said in one reply, which is what one "undo" takes back."""

    time: float
    moves: tuple[Move, ...]
    answering: Move = NO_TURN
    """The turn that it replied to."""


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
            Entry(time, tuple(map(Move.from_json, moves)), Move.from_json(answering))
            for time, moves, answering in stored["entries"]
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
        return in_force(move for entry in self.entries for move in entry.moves)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The resources that the latest reply took up."""
        return tuple(resource for move in self.entries[-1].moves if move.accepts for resource in move.resources)

    def statements(self, learner: str) -> list[Statement]:
        return [said for entry in self.entries for said in statements_of(entry.moves, learner, entry.time)]
