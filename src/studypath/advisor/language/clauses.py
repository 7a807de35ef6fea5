"""Which stance governs which things: the scope of "want", "know" and "not"."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from studypath.advisor.language.pieces import LEFT_OVER, TOPIC, Piece

WANT, AVOID, KNOW, LACK, STUCK, EXPLAIN = "want", "avoid", "know", "lack", "stuck", "explain"
_MILD = ("something", "good", "grasp")
"""These suggest a wish, and give way to any other verb."""
_AFFIRMED = {"understand": KNOW, "mind": AVOID}
_NEGATED = {KNOW: LACK, "understand": STUCK, "grasp": STUCK, AVOID: WANT, "mind": WANT, LACK: KNOW, STUCK: KNOW}
_VERBS = (WANT, AVOID, KNOW, LACK, STUCK, EXPLAIN, "not", *_AFFIRMED, *_MILD)
_THINGS = (TOPIC, "level", "length", "kind", "place")
_OVERRULED = (AVOID, KNOW), (KNOW, STUCK), (KNOW, LACK)
"""The second stance is the one that is meant: "I did loops, but forgot it all"."""
_BY_PLACE = {
    "poor": (LACK, AVOID),
    "down": (KNOW, None),
    "untroubled": (KNOW, "yes"),
    "yes": ("good", "yes"),
    "free": ("break", "break"),
}
"""What these cues mean after a topic, and elsewhere."""
_BREAKS = ("break", "comma", "subject")


@dataclass
class Clause:
    """Verbs, and then the things that they govern."""

    opener: str = "break"
    verbs: list[str] = field(default_factory=list)
    things: list[Piece] = field(default_factory=list)
    others: list[Piece] = field(default_factory=list)
    stance: str = WANT
    borrowed: bool = False
    """Its verbs are those of the clause before it."""

    @property
    def is_outspoken(self) -> bool:
        return any(verb not in _MILD for verb in self.verbs)

    def has(self, *cues: str) -> bool:
        return any(piece.cue in cues for piece in (*self.things, *self.others))


def clauses_of(pieces: list[Piece]) -> list[Clause]:
    clauses: list[Clause] = []
    for clause in _cut(pieces):
        clause.stance = _stance(clause.verbs)
        last = clauses[-1] if clauses else Clause()
        if not clause.things and last.things and _looks_back(clause, last):
            # "Loops I already know", and the usual order in Chinese.
            last.verbs, last.stance, last.borrowed = clause.verbs, clause.stance, False
            last.others += clause.others
            continue
        if last.things and last.stance == KNOW and clause.verbs == ["not"] and clause.has(TOPIC):
            clause.stance = LACK
        elif last.things and last.is_outspoken and _goes_on(last, clause):
            clause.verbs, clause.stance, clause.borrowed = last.verbs, last.stance, True
        clauses.append(clause)
    return clauses


def _cut(pieces: list[Piece]) -> Iterator[Clause]:
    clause = Clause()
    for piece in _in_context(pieces):
        if piece.cue in _BREAKS or (piece.cue in _VERBS and clause.things):
            if clause.verbs or clause.things or clause.others:
                yield clause
            clause = Clause(piece.cue)
        if piece.cue in _VERBS:
            clause.verbs.append(piece.cue)
        elif piece.cue in _THINGS:
            clause.things.append(piece)
        elif piece.cue not in _BREAKS:
            clause.others.append(piece)
    yield clause


def _in_context(pieces: list[Piece]) -> Iterator[Piece]:
    """Each piece with the cue that its neighbours give it. "Free" negates the topic before it."""
    telling = [piece for piece in pieces if piece.cue != "filler"]
    cues = ["break", *(piece.cue for piece in telling), "break", "break"]
    for place, piece in enumerate(telling, 1):
        last, following = cues[place - 1], cues[place + 1 + (cues[place + 1] in (LEFT_OVER, "weighty"))]
        if piece.cue == "excess":
            yield piece._replace(cue="too", end=piece.start)
        elif piece.cue == TOPIC and following == "free":
            yield from (piece._replace(cue="break"), piece._replace(cue=AVOID))
        if cue := _cue_between(last, piece, following):
            yield piece._replace(cue=cue, value="advanced" if piece.cue == "weighty" else piece.value)


def _cue_between(last: str, piece: Piece, following: str) -> str | None:
    """Next to a thing, "no", "skip" and "yes" are no answers. None for a word that says nothing where it stands."""
    if piece.value == "negating" and following == KNOW:
        return "not"
    if piece.value == "negating" and (following in _THINGS or last in (TOPIC, "place")):
        return AVOID
    if piece.cue == "weighty":
        return "level" if last in ("too", "not") and following != TOPIC else None
    if piece.cue == "excess":
        return "length" if piece.value == "long" else "level"
    if piece.cue == "untroubled" and following == TOPIC:
        return KNOW
    after_topic, otherwise = _BY_PLACE.get(piece.cue, (piece.cue, piece.cue))
    return after_topic if last == TOPIC else otherwise


def _stance(verbs: list[str]) -> str:
    """The first verb leads, as in "want to know", unless a later one is a complaint, as in "want to avoid"."""
    negated = "not" in verbs
    strong = [verb for verb in verbs if verb != "not" and (verb not in _MILD or (negated and verb == "grasp"))]
    verb = next((one for one in (STUCK, AVOID) if one in strong), strong[0] if strong else WANT)
    if verb == WANT and EXPLAIN in strong:
        verb = EXPLAIN
    if not negated:
        return _AFFIRMED.get(verb, verb)
    # Two complaints do not cancel out, unless the one negates the other.
    if verb in (STUCK, AVOID) and verbs[verbs.index("not") + 1 :][:1] != [verb]:
        return verb
    return _NEGATED.get(verb, AVOID)


def _looks_back(clause: Clause, last: Clause) -> bool:
    """Whether verbs with nothing of their own govern the things before them, as in "skip SQL, I know it"."""
    overruled = (last.stance, clause.stance) in _OVERRULED or (
        last.borrowed and clause.opener not in ("break", "comma")
    )
    free = overruled or not last.is_outspoken
    distracted = clause.has(LEFT_OVER) and clause.stance not in (STUCK, KNOW)
    return free and clause.is_outspoken and not distracted and not clause.has("unsure", "plan", "why", "offer", "hours")


def _goes_on(last: Clause, clause: Clause) -> bool:
    """A list goes on after a comma. What is not wanted needs an "or" too: "not Python, SQL" asks for SQL."""
    listed = clause.opener == "comma" and not clause.verbs and all(thing.cue == TOPIC for thing in clause.things)
    return listed and bool(clause.things) and not clause.has("plan") and (last.stance != AVOID or clause.has("and"))
