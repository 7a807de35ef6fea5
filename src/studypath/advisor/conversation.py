"""One learner's conversation with the advisor. Every turn is stored before it is shown."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from studypath.advisor.dialogue import SKIPPED, Dialogue, Policy
from studypath.advisor.language.reading import QUESTIONS, Reading, read
from studypath.advisor.language.remarks import Remarks
from studypath.advisor.language.responding import aside_of, remarks_on
from studypath.advisor.language.steps import placed, step_of
from studypath.advisor.log import NO_TURN, Entry, Log
from studypath.advisor.moves import KIND, UNSURE, WISH, Move, checked
from studypath.advisor.recap import Exchange, recap
from studypath.advisor.replay import Replay, is_met
from studypath.advisor.stock import Stocks
from studypath.advisor.turns import Turn, turn_of
from studypath.advisor.wording import wording_in
from studypath.data.records import Statement
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.store.conversations import Conversations, Saved

MOST_MOVES = 500
_MOST_SKIPPED = 2
"""After this many questions in a row that the learner cannot answer, an offer gives them something to judge."""


class Scene(NamedTuple):
    """What a turn is decided on. It is fetched anew for each, so that events, edits and builds count at once."""

    standing: Standing
    policy: Policy


class Conversation:
    def __init__(
        self, id: str, learner: str | None, log: Log, stored: str | None,
        scene: Callable[[], Scene], stocks: Stocks, conversations: Conversations | None,
    ) -> None:  # fmt: skip
        """`stored` is the log as the store holds it, or None for a new one. Without `conversations`, none is kept."""
        self.id, self.learner = id, learner
        self._log, self._stored = log, stored
        self._scene, self._replay, self._conversations = scene, Replay(stocks), conversations
        greeting = wording_in(log.language).greeting
        self.turn = self._go_to(log, greeting, new_moves=() if stored else log.entries[0].moves)

    @property
    def moves(self) -> list[Move]:
        """What the learner has said and not since taken back or overruled, oldest first."""
        return self._log.moves

    @property
    def language(self) -> str:
        """The one in which the learner last spoke."""
        return self._log.language

    @property
    def accepted(self) -> list[str]:
        """The ids of the offer that ended the conversation, if one has."""
        return list(self._log.accepted)

    def earlier(self) -> list[Exchange]:
        """The turns before this one, with the replies as they were understood."""
        standing = self._scene().standing
        return recap(self._log, self._replay.dialogue(standing, self._log).traits, standing)

    def reply(self, text: str) -> Turn:
        """Take an answer, a wish or a question, in English or Chinese. Nonsense gets a hint and the same turn again."""
        if not isinstance(text, str):
            raise StudypathError(f"A reply must be text, such as 'yes' or 'no', not {text!r}.")
        scene = self._scene()
        reading = read(scene.standing, text)
        log = replace(self._log, language=reading.language or self._log.language)
        if reading.intent == "undo":
            return self._undo(log)
        if reading.intent == "bye":
            self.turn = replace(self._go_to(log, scene=scene), text=Remarks(log.language).say("bye"), farewell=True)
        else:
            self.turn = self._answer(reading, log, scene)
        return self.turn

    def apply(self, *moves: Move) -> Turn:
        """Take these moves as one reply, and decide the next turn."""
        return self._go_to(_with_entry(self._log, moves), new_moves=moves)

    def undo(self) -> Turn:
        """Take back the last reply, and return to the turn that it answered."""
        return self._undo(self._log)

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "learner": self.learner, "turn": self.turn.to_dict(), "accepted": self.accepted}

    def _undo(self, log: Log) -> Turn:
        words = wording_in(log.language)
        if len(log.entries) == 1:
            return self._go_to(log, words.nothing_to_undo)
        return self._go_to(log.undone(), words.undone)

    def _answer(self, reading: Reading, log: Log, scene: Scene) -> Turn:
        offered = log.shown if reading.places else log.accepted or log.shown
        if log.accepted and reading.intent == "pick" and placed(reading, offered):
            log = log.undone()
        step, anew = step_of(reading, log, scene.standing), reading.intent == "restart"
        if step.moves or anew or step.offering is not None:
            log = _with_entry(log, step.moves, anew)
        turn = self._go_to(log, new_moves=tuple(step.moves), offering=step.offering, scene=scene)
        if log.accepted:
            turn = Turn(wording_in(log.language).over).after(*[turn.text] * bool(step.moves))
        if reading.has_wishes or reading.intent in QUESTIONS:
            # A plan or a reason must follow from what has just been stored.
            standing = (self._scene() if step.moves and reading.intent in QUESTIONS else scene).standing
            aside = aside_of(reading, offered, self._log, standing, self._replay.dialogue(standing, self._log))
            turn = replace(turn.after(*aside.lines), cited=aside.cited)
        return turn.after(*remarks_on(reading, step, log, scene.standing), *step.notes)

    def _go_to(
        self, log: Log, *notes: str, new_moves: tuple[Move, ...] = (), offering: list[int] | None = None,
        scene: Scene | None = None,
    ) -> Turn:  # fmt: skip
        """If anything fails, the conversation stays as it was."""
        words = wording_in(log.language)
        if sum(len(entry.moves) or 1 for entry in log.entries) > MOST_MOVES:
            raise StudypathError(f"A conversation holds at most {MOST_MOVES} answers and wishes. Start a new one.")
        if log.accepted:
            turn = Turn(words.accepted)
        else:
            standing, policy = scene or self._scene()
            dialogue = self._replay.dialogue(standing, log)
            unmet = [words.unmet.format(words.term(name)) for name in _unmet(new_moves, dialogue, standing)]
            wanted: Sequence[int] = ()
            if not _still_stands(log.pending, dialogue, standing):
                log = replace(log, pending=_decided(dialogue, policy, standing, log, offering))
                wanted = () if unmet else _topics(log, dialogue) or dialogue.accepted
            turn = turn_of(log.pending, dialogue, standing, words, wanted).after(*unmet)
        self._save(log)
        self.turn = turn.after(*notes)
        return self.turn

    def _save(self, log: Log) -> None:
        state, learner = log.to_json(), self.learner
        if self._conversations and state != self._stored:
            before = self._log.statements(learner) if learner and self._stored else []
            now = log.statements(learner) if learner else []
            said, unsaid = _without(now, before), _without(before, now)
            self._conversations.save(Saved(self.id, learner, state), self._stored, said, unsaid)
        self._log, self._stored = log, state


def _without(statements: list[Statement], others: list[Statement]) -> list[Statement]:
    dropped = set(others)
    return [statement for statement in statements if statement not in dropped]


def _with_entry(log: Log, moves: Iterable[Move], anew: bool = False) -> Log:
    entry = Entry(time.time(), tuple(map(checked, moves)), log.pending, anew)
    return replace(log, entries=(*log.entries, entry), pending=NO_TURN)


def _decided(dialogue: Dialogue, policy: Policy, standing: Standing, log: Log, offering: list[int] | None) -> Move:
    """`offering` asks for an offer, of those resources if any of them can be offered."""
    if named := [standing.catalogue.ids[one] for one in dict.fromkeys(offering or ()) if dialogue.belief.open[one]]:
        return Move(UNSURE, resources=tuple(named[: dialogue.offers]))
    at_a_loss = dialogue.outcomes[-_MOST_SKIPPED:] == (SKIPPED,) * _MOST_SKIPPED
    action = dialogue.belief.likeliest(dialogue.offers) if at_a_loss or offering is not None else policy(dialogue)
    if isinstance(action, int):
        return Move(UNSURE, dialogue.traits[action])
    # Whoever names a topic would rather see one fitting resource than have the offer padded.
    fits = [dialogue.belief.fit(number) for number in _topics(log, dialogue)]
    fitting = [resource for resource in action if any(fit[resource] for fit in fits)] or list(action)
    if limit := log.limit:
        within = dialogue.belief.fit_of(limit)
        fitting = [resource for resource in fitting if within[resource]] or fitting
    return Move(UNSURE, resources=tuple(standing.catalogue.ids[resource] for resource in fitting))


def _topics(log: Log, dialogue: Dialogue) -> list[int]:
    return [number for number in map(dialogue.traits.number, log.topics) if number is not None]


def _still_stands(pending: Move, dialogue: Dialogue, standing: Standing) -> bool:
    """A turn outlives a restart or a build, but not the hiding or taking of what it names."""
    if pending.trait:
        number = dialogue.traits.number(pending.trait)
        return number is not None and bool(dialogue.belief.open[dialogue.traits.holders(number)[0]].any())
    offered = standing.catalogue.numbers(pending.resources)
    return 0 < len(pending.resources) == int(dialogue.belief.open[offered].sum())


def _unmet(moves: tuple[Move, ...], dialogue: Dialogue, standing: Standing) -> list[str]:
    """The names of the wishes that nothing meets. Of a concept and a field with one name, either will do."""
    met: dict[str, bool] = {}
    for trait in (move.trait for move in moves if move.act == WISH and move.trait):
        if trait.facet == KIND:
            of_kind = standing.recommender.eligibility.of_kinds((trait.value,))
            met[trait.value] = bool((dialogue.belief.open & of_kind).any())
        elif not (trait.limit and dialogue.topic is not None):
            number = dialogue.traits.number(trait)
            met[trait.value if number is None else dialogue.traits.name(number)] = is_met(dialogue, trait)
    served = {name.casefold() for name in met if met[name]}
    return list({name.casefold(): name for name in met if name.casefold() not in served}.values())
