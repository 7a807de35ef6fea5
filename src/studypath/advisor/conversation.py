"""One learner's conversation with the advisor. Every turn is stored before it is shown."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from studypath.advisor.dialogue import SKIPPED, Dialogue, Policy
from studypath.advisor.log import NO_TURN, Entry, Log
from studypath.advisor.moves import KIND, UNSURE, WISH, Move, checked
from studypath.advisor.replay import Replay, is_met
from studypath.advisor.stock import Stocks
from studypath.advisor.turns import Turn, turn_of
from studypath.advisor.wording import REPLIES, wording_in
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.store.conversations import Conversations, Saved

MOST_MOVES = 500
_MOST_SKIPPED = 2
"""After this many questions in a row that the learner cannot answer, an offer gives them something to judge."""
_LONGEST_REPLY = 2000


class Scene(NamedTuple):
    """What a turn is decided on. It is fetched anew for each, so that events, edits and builds count at once."""

    standing: Standing
    policy: Policy


class Conversation:
    def __init__(
        self, id: str, learner: str | None, log: Log, stored: str | None,
        scene: Callable[[], Scene], stocks: Stocks, conversations: Conversations,
    ) -> None:  # fmt: skip
        """`stored` is the log as the store holds it, or None for a new conversation."""
        self.id, self.learner = id, learner
        self._log, self._stored, self._words = log, stored, wording_in(log.language)
        self._scene, self._replay, self._conversations = scene, Replay(stocks), conversations
        self.turn = self._go_to(log, self._words.greeting, new_moves=() if stored else log.entries[0].moves)

    @property
    def moves(self) -> list[Move]:
        """What the learner has said and not since taken back or overruled, oldest first."""
        return self._log.moves

    @property
    def accepted(self) -> list[str]:
        """The ids of the offer that ended the conversation, if one has."""
        return list(self._log.accepted)

    def reply(self, text: str) -> Turn:
        """Answer "yes", "no", "unsure" or "undo". Anything else gets a hint and the same turn again."""
        if not isinstance(text, str):
            raise StudypathError(f"A reply must be text, such as 'yes' or 'no', not {text!r}.")
        answer = REPLIES.get(text[:_LONGEST_REPLY].casefold().strip().rstrip(".!。！"))
        if answer == "undo":
            return self.undo()
        if self.turn.done:
            return self.repeat(self._words.over)
        if answer is None:
            return self.repeat(self._words.not_understood)
        return self.apply(self._log.pending._replace(act=answer))

    def apply(self, *moves: Move) -> Turn:
        """Take these moves as one reply, and decide the next turn."""
        log = self._log
        entry = Entry(time.time(), tuple(map(checked, moves)), log.pending)
        return self._go_to(replace(log, entries=(*log.entries, entry), pending=NO_TURN), new_moves=moves)

    def undo(self) -> Turn:
        """Take back the last reply, and return to the turn that it answered."""
        *earlier, last = self._log.entries
        if not earlier:
            return self.repeat(self._words.nothing_to_undo)
        return self._go_to(replace(self._log, entries=tuple(earlier), pending=last.answering), self._words.undone)

    def repeat(self, *notes: str) -> Turn:
        """The same turn again, after these remarks."""
        return self._go_to(self._log, *notes)

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "learner": self.learner, "turn": self.turn.to_dict(), "accepted": self.accepted}

    def _go_to(self, log: Log, *notes: str, new_moves: tuple[Move, ...] = ()) -> Turn:
        """If anything fails, the conversation stays as it was."""
        if sum(len(entry.moves) or 1 for entry in log.entries) > MOST_MOVES:
            raise StudypathError(f"A conversation holds at most {MOST_MOVES} answers and wishes. Start a new one.")
        if log.accepted:
            turn = Turn(self._words.accepted)
        else:
            standing, policy = self._scene()
            dialogue = self._replay.dialogue(standing, log)
            if not _still_stands(log.pending, dialogue, standing):
                log = replace(log, pending=_decided(dialogue, policy, standing))
            unmet = map(self._words.unmet.format, _unmet(new_moves, dialogue, standing))
            turn = turn_of(log.pending, dialogue, standing.catalogue, self._words).after(*unmet)
        self._save(log)
        self.turn = turn.after(*notes)
        return self.turn

    def _save(self, log: Log) -> None:
        state, learner = log.to_json(), self.learner
        if state != self._stored:
            before = self._log.statements(learner) if learner and self._stored else []
            now = log.statements(learner) if learner else []
            said, unsaid = now[len(before) :], before[len(now) :]
            self._conversations.save(Saved(self.id, learner, state), self._stored, said, unsaid)
        self._log, self._stored = log, state


def _decided(dialogue: Dialogue, policy: Policy, standing: Standing) -> Move:
    at_a_loss = dialogue.outcomes[-_MOST_SKIPPED:] == (SKIPPED,) * _MOST_SKIPPED
    action = dialogue.belief.likeliest(dialogue.offers) if at_a_loss else policy(dialogue)
    if isinstance(action, int):
        return Move(UNSURE, dialogue.traits[action])
    return Move(UNSURE, resources=tuple(standing.catalogue.ids[resource] for resource in action))


def _still_stands(pending: Move, dialogue: Dialogue, standing: Standing) -> bool:
    """A turn outlives a restart or a build, but not the hiding or taking of what it names."""
    if pending.trait:
        number = dialogue.traits.number(pending.trait)
        return number is not None and bool(dialogue.belief.open[dialogue.traits.holders(number)[0]].any())
    offered = standing.catalogue.numbers(pending.resources)
    return 0 < len(pending.resources) == int(dialogue.belief.open[offered].sum())


def _unmet(moves: tuple[Move, ...], dialogue: Dialogue, standing: Standing) -> Iterator[str]:
    for trait in (move.trait for move in moves if move.act == WISH and move.trait):
        if trait.facet == KIND:
            if not (dialogue.belief.open & standing.recommender.eligibility.of_kinds((trait.value,))).any():
                yield trait.value
        elif not is_met(dialogue, trait):
            number = dialogue.traits.number(trait)
            yield trait.value if number is None else dialogue.traits.name(number)
