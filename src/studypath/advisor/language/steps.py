"""From a reading to the moves that it makes in a conversation."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from studypath.advisor import moves
from studypath.advisor.dialogue import Dialogue
from studypath.advisor.language.clauses import AVOID, KNOW, LACK, WANT
from studypath.advisor.language.phrases import TOKEN, plain, senses
from studypath.advisor.language.reading import QUESTIONS, Reading
from studypath.advisor.language.remarks import Remarks
from studypath.advisor.language.topics import Topic
from studypath.advisor.log import Log
from studypath.advisor.moves import CONCEPT, KIND, LENGTH, LEVEL, SHORT, Move, Trait
from studypath.advisor.wording import wording_in
from studypath.engine.standing import Standing
from studypath.paths.goals import understood
from studypath.paths.options import Options
from studypath.search.names import UnknownName, id_of

_ANSWERS = {"yes": moves.YES, "no": moves.NO, "unsure": moves.UNSURE, "pick": moves.YES, "known": moves.KNOW}
_ACTS = {WANT: moves.WISH, LACK: moves.WISH, AVOID: moves.AVOID, KNOW: moves.KNOW}
_LIKE_KINDS = {"exercise": ("quiz",), "video": ("lecture", "audio"), "document": ("article", "page", "slides")}


@dataclass
class Step:
    moves: list[Move] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    offering: list[int] | None = None
    """If not None the next turn is an offer, of these resources as far as they can be offered."""


def placed(reading: Reading, offered: tuple[str, ...]) -> tuple[str, ...]:
    """The resources that the learner points at, or else all of them. Empty if there is no such place."""
    if any(not place or place > len(offered) for place in reading.places) or not offered:
        return ()
    return tuple(offered[place - (place > 0)] for place in reading.places) or offered


def step_of(reading: Reading, log: Log, standing: Standing) -> Step:
    step, remarks = Step(offering=[] if reading.intent == "offer" else None), Remarks(log.language)
    step.moves += _answer(reading, log.pending)
    stances = _stances(reading)
    # A later wish outweighs an earlier one, and the topic matters most.
    for stance in (KNOW, AVOID):
        step.moves += (move for topic in stances[stance] for move in _about(topic, stance, standing))
    step.moves += (_constraint(*constraint, standing) for constraint in _constraints(reading))
    for topic in reversed(stances[WANT]):
        step.moves += _about(topic, WANT, standing)
    for topic, stance in reading.topics.items():
        _add_guesses(step, topic, stance, standing, remarks)
    step.notes += _summary(reading, stances, remarks)
    return step


def conflicts(reading: Reading, dialogue: Dialogue, standing: Standing, remarks: Remarks) -> Iterator[str]:
    """A remark for each level or length that nothing on a wanted topic has."""

    def fit(move: Move) -> np.ndarray:
        return dialogue.belief.fit_of(move.trait) if move.trait else np.zeros(len(dialogue.prior))

    topics = {topic.called: sum(map(fit, _about(topic, WANT, standing))) for topic in reading.having(WANT)}
    if not topics and dialogue.topic is not None:
        topics[dialogue.traits.name(dialogue.topic)] = dialogue.belief.fit(dialogue.topic)
    for name, fits in topics.items():
        on_topic = (fits > 0) & dialogue.belief.open
        for facet, value, wanted in _constraints(reading):
            has = fit(move := _constraint(facet, value, wanted, standing))
            if (has.any() or reading.limit) and on_topic.any() and (has[on_topic] == (move.act != moves.WISH)).all():
                term = wording_in(remarks.language).term(value)
                yield remarks.say("conflict", remarks.quoted(name), term if wanted else remarks.say("not", term))


def _answer(reading: Reading, pending: Move) -> Iterator[Move]:
    act = _ANSWERS.get(reading.intent or "")
    if act and pending.trait and not reading.places:
        yield pending._replace(act=moves.NO if act == moves.KNOW and pending.trait.facet != CONCEPT else act)
    # "Yes, but shorter" takes up nothing.
    elif act and (resources := placed(reading, pending.resources)) and not (act == moves.YES and reading.has_wishes):
        yield Move(act, resources=resources)


def _stances(reading: Reading) -> dict[str, list[Topic]]:
    """What a learner lacks is what they want, unless they say what else they want."""
    found = {stance: [topic for topic in reading.having(stance) if topic.found] for stance in _ACTS}
    # A guess is not stored as the learner's word.
    found[KNOW] = [topic for topic in found[KNOW] if topic.instead_of is None or topic.qualified]
    if not reading.having(WANT):
        found[WANT] = found[LACK]
        # A field cannot be marked as known, but it can be left out.
        found[AVOID] += (topic for topic in found[KNOW] if topic.node is None)
    return found


def _about(topic: Topic, stance: str, standing: Standing) -> Iterator[Move]:
    if topic.field and stance != KNOW:
        yield Move(_ACTS[stance], topic.field)
    if topic.node is not None and topic.node < len(standing.curriculum.concepts):
        yield Move(_ACTS[stance], Trait(CONCEPT, id_of(standing, topic.node)))
    elif topic.node is not None and stance != WANT:
        yield Move(_ACTS[stance], resources=(id_of(standing, topic.node),))


def _constraints(reading: Reading) -> list[tuple[str, str, bool]]:
    short = Trait.at_most(reading.limit).value if reading.limit else SHORT
    return [
        (facet, short if value == SHORT else value, wanted) for (facet, value), wanted in reading.constraints.items()
    ]


def _constraint(facet: str, value: str, wanted: bool, standing: Standing) -> Move:
    """In the catalogue's own words, where it says "introductory" for "beginner" or "quiz" for "exercise"."""
    catalogue = standing.catalogue
    if facet == LENGTH:
        value, wanted = (SHORT, False) if value == "long" else (value, True)
    elif facet == KIND:
        value = next((kind for kind in (value, *_LIKE_KINDS.get(value, ())) if kind in catalogue.kinds), value)
    else:
        levels = (level.casefold() for level, _ in Counter(catalogue.levels).most_common() if level)
        value = next((level for level in levels if _meaning(level) == (LEVEL, value)), value)
    return Move(moves.WISH if wanted else moves.AVOID, Trait(facet, value))


def _meaning(level: str) -> tuple[str, ...]:
    return senses().get(tuple(map(plain, TOKEN.findall(level))), ())[:2]


def _summary(reading: Reading, stances: dict[str, list[Topic]], remarks: Remarks) -> list[str]:
    """What was understood, so that the learner can undo a misreading."""
    names = {stance: [topic.called for topic in stances[stance]] for stance in (WANT, AVOID, KNOW)}
    names[AVOID] = [name for name in names[AVOID] if name not in names[KNOW]]
    if reading.intent in QUESTIONS:
        names[WANT] = []
    for _, value, wanted in _constraints(reading):
        names[WANT if wanted else AVOID].append(wording_in(remarks.language).term(value))
    said = [remarks.say(stance, remarks.listed(named)) for stance, named in names.items() if named]
    return [(" " * (remarks.language == "en")).join(said)] if said else []


def _add_guesses(step: Step, topic: Topic, stance: str, standing: Standing, remarks: Remarks) -> None:
    """A wish for a title, or for words that only a text holds, brings an offer of that resource or its course."""
    count, node, name = len(standing.curriculum.concepts), topic.node, remarks.quoted(topic.called)
    if topic.instead_of:
        step.notes.append(remarks.say("nearest", remarks.quoted(topic.instead_of), name))
    elif not topic.found and stance == AVOID:
        step.notes.append(remarks.say("unavoidable", name))
    elif not topic.found:
        node = mentioning(standing, topic.name) if stance in (WANT, LACK) else None
        step.notes.append(remarks.say("lacking" if node is None else "mentioned", name))
    if node is not None and node >= count and stance in (WANT, LACK):
        step.offering = [*(step.offering or ()), node - count, *standing.catalogue.wholes.row(node - count)]


def mentioning(standing: Standing, text: str) -> int | None:
    """The resource whose text holds the words."""
    try:
        nodes = understood(Options(standing, True), text).nodes
    except UnknownName:
        return None
    return next((node for node in nodes if node >= len(standing.curriculum.concepts)), None)
