"""Why a resource is not in a list: the rule that keeps it out, or its rank, and the prerequisites that are missing."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from studypath.engine.query import Query
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.explanations.subjects import Subjects
from studypath.explanations.wording import Wording
from studypath.paths.options import Options

_DEEPEST_RANK = 480
_MOST_NAMED = 5


@dataclass(frozen=True)
class Missing:
    """A prerequisite that the learner has not mastered: a concept or a resource."""

    id: str
    name: str
    taught_by: str | None
    """A resource that teaches the concept."""


@dataclass(frozen=True)
class WhyNot:
    resource: str
    title: str | None
    """None for a resource that the learner may not see."""
    rule: str
    """docs/explanations.md lists the rules."""
    text: str
    rank: int | None = None
    """Its place in a long enough list."""
    missing: tuple[Missing, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"missing": [asdict(missing) for missing in self.missing]}


def why_not(standing: Standing, resource: str, query: Query, language: str = "en") -> WhyNot:
    wording, catalogue = Wording(language), standing.catalogue
    if (number := catalogue.index.get(resource)) is None:
        raise StudypathError(f"There is no resource with the id {resource!r}.")
    if not standing.visible[number]:
        rule = _barred(standing, number)
        return WhyNot(resource, None, rule, wording.say(f"absent.{rule}"))
    touched, rank = _touched(standing, number), None
    deepest = max(query.k, _DEEPEST_RANK)
    if not (rule := touched or _filtered(standing, number, query)):
        rank = _rank(standing, number, replace(query, k=deepest))
        rule = "distant" if rank is None else "listed" if rank <= query.k else "outranked"
    name, kind = wording.quoted(catalogue.name(number)), wording.quoted(catalogue.kinds[number])
    text = wording.say(f"absent.{rule}", name=name, kind=kind, rank=f"{rank or deepest:,}")
    missing = () if touched else _missing(standing, number)
    if missing:
        names = wording.say("list").join(wording.quoted(one.name) for one in missing[:_MOST_NAMED])
        if len(missing) > _MOST_NAMED:
            names = wording.say("absent.more", missing=names, count=len(missing) - _MOST_NAMED)
        text += wording.say("absent.missing", missing=names)
    return WhyNot(resource, catalogue.titles[number], rule, text, rank, missing)


def _barred(standing: Standing, resource: int) -> str:
    catalogue = standing.catalogue
    if standing.recommender.eligibility.released(standing.now)[resource]:
        return "members"
    return "unreleased" if (catalogue.visible & catalogue.reachable(catalogue.visible))[resource] else "hidden"


def _touched(standing: Standing, resource: int) -> str:
    if standing.recommender.mask(standing.history, standing.visible)[0, resource] == 0:
        return ""
    taken = standing.history.steps.resource
    if resource in taken:
        return "taken"
    return "begun" if np.isin(list(standing.catalogue.parts.row(resource)), taken).any() else "completed"


def _filtered(standing: Standing, resource: int, query: Query) -> str:
    recommender, kind = standing.recommender, standing.catalogue.kinds[resource]
    if recommender.wanted(query, standing.now)[resource]:
        return ""
    alone = {"exclude": Query(exclude=query.exclude), "only": Query(only=query.only), "tag": Query(tags=query.tags)}
    for rule, filter in alone.items():
        if not recommender.eligibility.wanted(filter, standing.now)[resource]:
            return rule
    return "unlisted" if kind in (query.kinds or recommender.usual_kinds) else "kind"


def _rank(standing: Standing, resource: int, query: Query) -> int | None:
    recommender = standing.recommender
    resources, scores = recommender.rank(standing.history, recommender.wanted(query, standing.now), query)
    places = np.flatnonzero((resources[0] == resource) & (scores[0] > -np.inf))
    return int(places[0]) + 1 if len(places) else None


def _missing(standing: Standing, resource: int) -> tuple[Missing, ...]:
    """What it, its parts, their concepts and its wholes ask for, by the rules of a path."""
    subjects, options = Subjects(standing), Options(standing, inferred=True)
    layout, node = options.layout, subjects.node(resource)
    inside = [node, *(part for part in layout.parts[node] if options.visible[part])]
    own = dict.fromkeys(one for part in inside for one in (part, *layout.concepts_of(part)))
    lacking = (one for asker in (*own, *layout.wholes[node]) for entry in options.unmet(asker, own) for one in entry)
    ids = standing.catalogue.ids
    return tuple(
        Missing(subjects.id(node), subjects.name(node), next((ids[one] for one in subjects.teachers(node)), None))
        for node in dict.fromkeys(lacking)
        if subjects.nameable(node)
    )
