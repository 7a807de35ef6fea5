"""What a learner knows, and what they say of it."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from studypath.data.records import DROPS, GOAL, KNOWS, LACKS, Statement, current_goal
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.learner.graph import LearnerGraph, Sign, learner_graph, signs_of
from studypath.learner.state import MASTERED
from studypath.search.names import id_of, name_of, resolve
from studypath.store import Store

_SENTENCES = {
    "studied": "Studied {value:.0%} of {name}",
    "opened": "Opened {name}",
    "took": "Took {name}",
    "answered": "Scored {value:.0%} on {name}",
    "knows": "Said that they know {name}",
    "lacks": "Said that they do not know {name}",
}
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Subject:
    id: str
    name: str


@dataclass(frozen=True)
class Evidence:
    kind: str
    """studied, opened, took, answered, knows or lacks."""
    subject: str | None
    """The id of what was studied, answered or spoken of; None if the learner may no longer see it."""
    value: float | None
    """The share that was studied, or the mark, from 0 to 1."""
    time: float | None
    text: str


@dataclass(frozen=True)
class Mastery(Subject):
    level: float
    mastered: bool
    evidence: list[Evidence]
    """The latest first."""


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    structure: bool
    """The source is a prerequisite of the target."""
    order: bool
    """The learner mastered the source just before the target."""


@dataclass(frozen=True)
class Knowledge:
    learner: str | None
    goal: Subject | None
    concepts: list[Mastery]
    """Those of which there is any evidence, the best known first."""
    resources: list[Mastery]
    edges: list[Edge]
    """Between mastered concepts."""

    def to_dict(self) -> dict[str, Any]:
        # `asdict` copies every value deeply, which doubles the time for a busy learner.
        def level(one: Mastery) -> dict[str, Any]:
            return vars(one) | {"evidence": [vars(sign).copy() for sign in one.evidence]}

        return {
            "learner": self.learner,
            "goal": self.goal and asdict(self.goal),
            "concepts": list(map(level, self.concepts)),
            "resources": list(map(level, self.resources)),
            "edges": [vars(edge).copy() for edge in self.edges],
        }


def knowledge(standing: Standing) -> Knowledge:
    curriculum, nameable = standing.curriculum, standing.nameable
    graph = _graph(standing)
    evidence = {sign: _evidence(standing, sign) for sign in {sign for own in graph.signs.values() for sign in own}}
    concepts: list[Mastery] = []
    resources: list[Mastery] = []
    for node, level in sorted(graph.levels.items(), key=lambda item: -item[1]):
        if nameable[node]:
            own = [evidence[sign] for sign in reversed(graph.signs[node])]
            found = Mastery(id_of(standing, node), name_of(standing, node), round(level, 4), level >= MASTERED, own)
            (concepts if node < len(curriculum.concepts) else resources).append(found)
    edges = [
        Edge(id_of(standing, pair[0]), id_of(standing, pair[1]), pair in graph.structure, pair in graph.order)
        for pair in sorted(graph.structure | graph.order)
        if nameable[pair[0]] and nameable[pair[1]]
    ]
    goal = None if standing.goal is None else _subject(standing, standing.goal)
    return Knowledge(standing.learner, goal, concepts, resources, edges)


def evidence_for(standing: Standing, node: int) -> list[Evidence]:
    """The latest first."""
    signs = signs_of(node, standing.curriculum, standing.catalogue, standing.events, standing.statements)
    return [_evidence(standing, sign) for sign in reversed(signs)]


def concept_levels(standing: Standing) -> list[dict[str, Any]]:
    """The id and level of each of `knowledge`'s concepts."""
    concepts, nameable = standing.curriculum.concepts, standing.nameable
    levels = _graph(standing).levels.items()
    return [{"id": concepts[node], "level": level} for node, level in levels if node < len(concepts) and nameable[node]]


def _graph(standing: Standing) -> LearnerGraph:
    return learner_graph(standing.curriculum, standing.catalogue, standing.events, standing.statements, standing.now)


def mark(store: Store, standing: Standing, name: str, known: bool) -> Subject:
    """Gives what the name was taken to mean."""
    if not isinstance(known, bool):
        raise StudypathError(f"known must be True or False, not {known!r}.")
    subject = _subject(standing, resolve(standing, name))
    _say(store, standing, KNOWS if known else LACKS, subject.id)
    return subject


def set_goal(store: Store, standing: Standing, name: str | None) -> Subject | None:
    """Gives what the name was taken to mean."""
    if name is not None:
        subject = _subject(standing, resolve(standing, name))
        _say(store, standing, GOAL, subject.id)
        return subject
    if (goal := current_goal((said.stance, said.subject) for said in standing.statements)) is not None:
        _say(store, standing, DROPS, goal)
    return None


def _say(store: Store, standing: Standing, stance: str, subject: str) -> None:
    if standing.learner is None:
        raise StudypathError("Give the id of the learner who says so.")
    store.add_statements([Statement(standing.learner, stance, subject, standing.now)])


def _subject(standing: Standing, node: int) -> Subject:
    return Subject(id_of(standing, node), name_of(standing, node))


def _evidence(standing: Standing, sign: Sign) -> Evidence:
    subject = _subject(standing, sign.node) if standing.nameable[sign.node] else None
    name = f"“{subject.name}”" if subject else "something that is no longer shown"
    text = _SENTENCES[sign.kind].format(name=name, value=sign.value) + _dated(sign.time) + "."
    value = None if sign.value is None else round(sign.value, 4)
    return Evidence(sign.kind, subject.id if subject else None, value, sign.time, text)


def _dated(time: float | None) -> str:
    try:
        return "" if time is None else f", {(_EPOCH + timedelta(seconds=time)).date()}"
    except OverflowError:
        return ""
