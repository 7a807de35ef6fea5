"""What the advisor adds to its next turn, once the learner's moves have been made."""

from collections.abc import Iterator
from dataclasses import replace

from studypath.advisor.dialogue import Dialogue
from studypath.advisor.language.asides import Aside
from studypath.advisor.language.clauses import LACK, WANT
from studypath.advisor.language.reading import Reading
from studypath.advisor.language.remarks import Remarks
from studypath.advisor.language.steps import Step, conflicts, placed
from studypath.advisor.log import Log
from studypath.advisor.moves import CONCEPT, FIELD, KIND, WISH, YES
from studypath.advisor.wording import wording_in
from studypath.engine.standing import Standing
from studypath.learner.state import node_of

_MOST_TOPICS = 3


def remarks_on(reading: Reading, step: Step, log: Log, standing: Standing) -> Iterator[str]:
    """What needs no looking up: courtesies, hints, and the choice that was made."""
    remarks, catalogue = Remarks(log.language), standing.catalogue
    if reading.intent in ("help", "hello", "thanks", "restart", "too long"):
        yield remarks.say(reading.intent)
    elif step.moves and log.accepted:
        chosen = [one for one in catalogue.numbers(log.accepted).tolist() if standing.visible[one]]
        named = []
        for title, url in ((remarks.quoted(catalogue.name(one)), catalogue.urls[one]) for one in chosen):
            named.append(remarks.say("aside", title, remarks.listed([url])) if url else title)
        if named:
            shortlisted = len(named) > 1 and not reading.places
            yield remarks.say("shortlisted" if shortlisted else "chosen", remarks.listed(named))
    elif reading.places and not step.moves and not placed(reading, log.shown):
        yield remarks.say("no such place")
    elif not (reading.intent or reading.has_wishes):
        yield wording_in(log.language).not_understood


def aside_of(reading: Reading, offered: tuple[str, ...], log: Log, standing: Standing, dialogue: Dialogue) -> Aside:
    """`offered` is the offer that the learner was looking at."""
    if standing.learner is None:
        standing = replace(standing, statements=log.statements(""))
    aside = Aside(standing, Remarks(log.language), _kinds(log))
    aside.lines += conflicts(reading, dialogue, standing, aside.remarks)
    topics = reading.having(WANT, LACK)[:_MOST_TOPICS]
    index = standing.catalogue.index
    pointed = [id for id in placed(reading, offered) if id in index and standing.visible[index[id]]]
    if reading.intent == "why" and (resources := log.pending.resources if topics else pointed):
        for resource in resources[: _MOST_TOPICS if reading.places else 1]:
            aside.why(resource, dialogue, log.moves)
        if len(resources) > 1 and not reading.places:
            aside.say("why others")
    elif reading.intent == "why" and log.pending.trait:
        aside.why_ask(log.pending)
    elif reading.intent == "stuck":
        for topic in topics:
            aside.unstick(topic)
        if not topics:
            aside.say("which topic")
    elif reading.intent == "plan":
        goals = [topic.node for topic in topics if topic.node is not None]
        if not goals and (not topics or any(topic.found for topic in topics)):
            goals = _goal(log, pointed if not topics else [], bool(reading.places), standing, dialogue)
        for goal in goals:
            aside.plan(goal, reading.hours)
        if not goals and not topics:
            aside.say("which goal")
    return aside


def _kinds(log: Log) -> tuple[str, ...]:
    wishes = (move.trait for move in log.moves if move.act == WISH and move.trait)
    return tuple(dict.fromkeys(trait.value for trait in wishes if trait.facet == KIND))


def _goal(log: Log, pointed: list[str], by_place: bool, standing: Standing, dialogue: Dialogue) -> list[int]:
    """What was picked or named, else the latest wish, else the learner's own goal, else the first of the offer."""
    curriculum = standing.curriculum
    resources = [node_of(curriculum, standing.catalogue, id) for id in pointed[:1]]
    if pointed and (by_place or log.accepted or (not log.topics and len(pointed) == 1)):
        return resources
    for trait in (move.trait for act in (WISH, YES) for move in log.moves[::-1] if move.trait and move.act == act):
        node = curriculum.index.get(trait.value) if trait.facet == CONCEPT else None
        if node is not None and standing.nameable[node]:
            return [node]
        if trait.facet == FIELD:
            return (len(curriculum.concepts) + dialogue.belief.likeliest(1)).tolist()
    return resources if standing.goal is None else [standing.goal]
