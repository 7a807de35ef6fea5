"""What a learner's sentence means, whatever the conversation is waiting for."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from studypath.advisor.language.amounts import seconds_in
from studypath.advisor.language.clauses import AVOID, EXPLAIN, KNOW, LACK, STUCK, WANT, Clause, clauses_of
from studypath.advisor.language.elsewhere import is_elsewhere
from studypath.advisor.language.noise import without_noise
from studypath.advisor.language.paraphrases import in_plain_words
from studypath.advisor.language.pieces import LEFT_OVER, TOPIC, Piece, pieces_of
from studypath.advisor.language.topics import Topic
from studypath.engine.standing import Standing
from studypath.graph.concepts.lexicon import is_chinese

LONGEST_REPLY = 500

QUESTIONS = "why", "stuck", "plan"
"""The intents in which the learner does the asking."""
_PRECEDENCE = "restart", "undo", "plan", "why", "stuck", "help", "pick", "bye", "known", "offer", "unsure", "no", "yes"
_COURTESIES = "thanks", "hello"
_ONLY_ALONE = {"undo", "help", "bye", "unsure", "known"}
"""Beside a wish these are turns of phrase: "maybe SQL", "go back to SQL"."""
_OPPOSITES = {"short": "long", "long": "short", "beginner": "advanced", "advanced": "beginner"}
_BARE = {AVOID: "no", KNOW: "known", LACK: "unsure", STUCK: "stuck", EXPLAIN: "why"}
"""What a stance means when it governs nothing."""
_IN_ANY_LANGUAGE = "ok", "y", "n", "k", "q"


@dataclass
class Reading:
    intent: str | None = None
    topics: dict[Topic, str] = field(default_factory=dict)
    """Each with its stance: want, avoid, know or lack."""
    constraints: dict[tuple[str, str], bool] = field(default_factory=dict)
    """Whether each level, length or kind is wanted."""
    places: list[int] = field(default_factory=list)
    """In the offer, from 1. The last is -1."""
    hours: float | None = None
    """Of study in a week."""
    limit: int | None = None
    """The seconds that something short may take, if the learner said."""
    language: str | None = None

    @property
    def has_wishes(self) -> bool:
        return bool(self.topics or self.constraints)

    def having(self, *stances: str) -> list[Topic]:
        return [topic for topic, stance in self.topics.items() if stance in stances]


def read(standing: Standing, text: str) -> Reading:
    """Text that is too long has the intent "too long", and nonsense has none."""
    if len(text) <= LONGEST_REPLY:
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    if len(text) > LONGEST_REPLY:
        return Reading("too long")
    pieces = without_noise(text, pieces_of(standing, text))
    reading = Reading() if is_elsewhere(text, pieces) else _composed(in_plain_words(text, pieces, _gist))
    reading.language = _language(text, pieces)
    reading.limit = seconds_in(text) if reading.constraints.get(("length", "short")) else None
    return reading


def _gist(pieces: list[Piece]) -> object:
    """What the examples tell apart. Beside a name, that is only its stance and what is asked about it."""
    reading = _composed(pieces)
    if stances := {stance for topic, stance in reading.topics.items() if topic.certain}:
        return (stances, reading.intent in QUESTIONS and reading.intent) if len(stances) == 1 else None
    said = len(reading.constraints) + bool(reading.intent or reading.topics)
    return (reading.intent, reading.constraints) if said <= 1 else None


def _composed(pieces: list[Piece]) -> Reading:
    reading, clauses = Reading(), clauses_of(pieces)
    for clause in clauses:
        _note_things(reading, clause)
    intents = {intent for clause in clauses for intent in _intents(clause, reading)}
    if "help" in intents and reading.topics and not any(clause.is_outspoken for clause in clauses):
        intents.add("stuck")
    if _is_mostly_unknown(pieces):
        intents &= {pieces[0].cue, *QUESTIONS}
    reading.hours = next((float(piece.value) for piece in pieces if piece.cue == "hours"), None)
    _note_places(reading, clauses, intents)
    reading.intent = _leading(intents, reading)
    return reading


def _is_mostly_unknown(pieces: list[Piece]) -> bool:
    """Then a stray "ok" or "back" must not accept an offer or undo anything."""
    return sum((piece.end - piece.start) * (1 if piece.cue == LEFT_OVER else -1) for piece in pieces) > 0


def _language(text: str, pieces: list[Piece]) -> str | None:
    """That of the phrases, since names may be in either."""
    spoken = [one for one in pieces if text[one.start : one.end].casefold() not in _IN_ANY_LANGUAGE]
    votes = Counter(one.language for one in spoken if one.language and text[one.start : one.end][:1].isalpha())
    if votes:
        return "zh" if votes["zh"] >= votes["en"] else "en"
    return "zh" if any(map(is_chinese, text)) else None


def _note_things(reading: Reading, clause: Clause) -> None:
    stance = WANT if clause.stance in (STUCK, EXPLAIN) else clause.stance
    for place, thing in enumerate(clause.things):
        later = clause.things[place + 1 :]
        if thing.topic:
            reading.topics[thing.topic] = stance
            # 不需要数学的课程 asks for a course.
            if stance == AVOID and later and later[0].topic and _is_followed(thing, "of", clause):
                stance = WANT
        elif thing.cue == "place" or _is_incidental(thing, clause):
            continue
        elif stance != AVOID:
            opposite = thing.cue != "kind" and _is_excess(thing, clause)
            reading.constraints[thing.cue, _OPPOSITES.get(thing.value, thing.value) if opposite else thing.value] = True
        elif thing.cue == "kind":
            # "No course on SQL" and "no long videos" say nothing against courses or videos.
            if all(one.cue == "kind" for one in clause.things) or clause.has("and"):
                reading.constraints[thing.cue, thing.value] = False
        else:
            is_length = thing.cue == "length"
            reading.constraints[thing.cue, _OPPOSITES[thing.value] if is_length else thing.value] = is_length
            # "Nothing long on SQL" asks for SQL, and "no advanced maths" does not ask for maths.
            if later and later[0].topic and not clause.has("and") and (clause.has("about") or thing.language == "zh"):
                stance = WANT


def _is_incidental(thing: Piece, clause: Clause) -> bool:
    """As in "I took a short course", "stuck in the video" and "the second course"."""
    if clause.stance in (KNOW, LACK, STUCK) or _is_hardship(clause) or _is_query(clause):
        return True
    return thing.cue == "kind" and clause.has("place", "why")


def _is_followed(thing: Piece, cue: str, clause: Clause) -> bool:
    return any(one.cue == cue and one.start == thing.end for one in clause.others)


def _is_excess(thing: Piece, clause: Clause) -> bool:
    return any(one.cue == "too" and 0 <= thing.start - one.end <= 1 for one in clause.others)


def _is_hardship(clause: Clause) -> bool:
    """As in "recursion is too hard"."""
    shape = [thing.value if thing.cue == "level" else thing.cue for thing in clause.things]
    return shape == [TOPIC, "advanced"] and clause.stance == WANT and _is_excess(clause.things[1], clause)


def _is_query(clause: Clause) -> bool:
    """As in "is the first one hard?"."""
    shape = [thing.cue for thing in clause.things]
    return shape in (["place", "level"], ["place", "length"]) and not clause.verbs and not clause.has("too")


def _intents(clause: Clause, reading: Reading) -> Iterator[str]:
    yield from (piece.cue for piece in clause.others)
    if _is_query(clause):
        yield "why"
    elif clause.has(TOPIC):
        explaining = clause.stance == EXPLAIN and not reading.constraints
        if clause.stance == STUCK or explaining or _is_hardship(clause):
            yield "stuck"
    elif clause.stance == KNOW and [thing.value for thing in clause.things] == ["course"] and not reading.has_wishes:
        yield "known"
    elif clause.has("place") or not (clause.things or clause.has("unsure", "offer", "help", "plan", "undo", "why")):
        # Beside a wish, a negation of unknown words is more likely a part of it than an answer.
        doubtful = clause.has(LEFT_OVER)
        if "mind" in clause.verbs and clause.stance == WANT and not clause.has("place"):
            yield "unsure"
        elif clause.stance in _BARE and not (doubtful and reading.has_wishes and clause.stance != STUCK):
            yield _BARE[clause.stance]
        elif not doubtful and not reading.has_wishes and {WANT, "good"} & set(clause.verbs):
            yield "assent"


def _note_places(reading: Reading, clauses: list[Clause], intents: set[str]) -> None:
    """The places that are picked, or else those that are refused, known or asked about."""
    picked, others = [], []
    for clause in clauses:
        places = [int(thing.value) for thing in clause.things if thing.cue == "place"]
        if places and clause.stance == WANT and clause.has("too"):
            intents.add("no")
            others += places
        elif clause.stance != WANT:
            others += places
        elif not clause.has(TOPIC, LEFT_OVER) or intents & {"why", "plan"}:
            picked += places
    if picked and (not reading.has_wishes or intents & {"why", "plan"}):
        intents.add("pick")
        others = picked
    reading.places = list(dict.fromkeys(others))


def _leading(intents: set[str], reading: Reading) -> str | None:
    if reading.hours is not None:
        intents.add("plan")
    if reading.having(WANT):
        intents.discard("offer")
    if reading.has_wishes:
        if {"why", "stuck"} <= intents and reading.topics:
            intents.remove("why")
        intents -= {*_COURTESIES, *_ONLY_ALONE, "oops"} - ({"known"} if reading.places else set())
    for intent in (*_PRECEDENCE, "oops", "assent", "thanks", "hello"):
        if intent in intents:
            return {"oops": "undo", "assent": "yes"}.get(intent, intent)
    return None
