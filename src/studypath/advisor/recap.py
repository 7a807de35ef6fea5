"""The earlier turns of a conversation, told again from its log, which holds what was understood and no typed text."""

from typing import NamedTuple

from studypath.advisor.log import Entry, Log
from studypath.advisor.moves import AVOID, CONCEPT, KNOW, NO, UNSURE, WISH, YES, Move
from studypath.advisor.traits import Traits
from studypath.advisor.turns import question_about
from studypath.advisor.wording import Wording, wording_in
from studypath.engine.standing import Standing


class Exchange(NamedTuple):
    asked: str
    """Empty where the learner spoke unasked, or what was named may no longer be shown."""
    said: str


def recap(log: Log, traits: Traits, standing: Standing) -> list[Exchange]:
    """The oldest first."""
    words = wording_in(log.language)

    def name(move: Move) -> str:
        if move.trait is None:
            shown = [one for one in standing.catalogue.numbers(move.resources) if standing.visible[one]]
            return words.separator.join(f"“{standing.catalogue.name(one)}”" for one in shown)
        if move.trait.facet != CONCEPT:
            return f"“{words.term(move.trait.value)}”"
        node = standing.curriculum.index.get(move.trait.value)
        return f"“{standing.curriculum.names[node]}”" if node is not None and standing.nameable[node] else ""

    def asked(pending: Move) -> str:
        if not (named := name(pending)):
            return ""
        if pending.trait is None:
            return f"{words.offer_of_several if len(pending.resources) > 1 else words.offer_of_one}\n{named}"
        return question_about(pending.trait, traits, words) or ""

    def exchange(entry: Entry) -> Exchange:
        answers = any(move.act in (YES, NO, UNSURE) for move in entry.moves)
        said = [_said(move, name(move), words) for move in entry.moves]
        lines = dict.fromkeys([words.again] * entry.anew + [line for line in said if line])
        return Exchange(asked(entry.answering) if answers else "", "\n".join(lines))

    return [one for one in map(exchange, log.entries) if one.said]


def _said(move: Move, named: str, words: Wording) -> str:
    if move.act in (WISH, AVOID, KNOW):
        return named and words.said[move.act].format(named)
    return f"{words.said[move.act]} {named}".strip() if move.accepts else words.said[move.act]
