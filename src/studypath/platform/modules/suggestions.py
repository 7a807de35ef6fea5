"""What the graph and the catalogue suggest for a module."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from studypath.graph.facts import PREREQUISITE_OF
from studypath.platform.modules.designs import Design, Module, concepts_now
from studypath.platform.teaching.insights import communities
from studypath.platform.teaching.scope import Scope, Thing

_DRAFTS, _CONCEPTS, _OBJECTIVES, _OFFERED, _LESSONS = 12, 12, 4, 10, 50
_TASKS, _TESTS = ("exercise", "assignment", "project", "lab"), ("quiz", "test", "exam", "assessment")


@dataclass(frozen=True)
class Advice:
    concepts: list[Thing]
    """Taught by its lessons, and not yet among its concepts."""
    resources: list[Thing]
    """They teach its concepts. Those of the course come first."""
    missing: list[Thing]
    """Its concepts need these, and neither it nor an earlier module covers them."""
    hours: float | None
    """What its lessons take, to the next quarter of an hour."""


def drafts(scope: Scope, modules: list[Module]) -> list[Design]:
    """One for each part of the syllabus that no module uses; failing that, for each community of concepts."""
    catalogue, outline = scope.atlas.catalogue, scope.outline
    units: dict[int, list[str]] = {
        number: [] for id, number in outline.resources.items() if id != scope.course and catalogue.containers[number]
    }
    for id, number in outline.resources.items():
        for whole in units.keys() & catalogue.wholes.row(number) if number not in units else ():
            units[whole].append(id)
    ranks = {id: rank for rank, id in enumerate(outline.resources)}
    groups = [(catalogue.name(unit), lessons) for unit, lessons in units.items() if lessons]
    groups = groups or list(_by_community(scope))
    used = {resource for module in modules for resource in module.design.resources}
    fresh = sorted((group for group in groups if not used.intersection(group[1])), key=lambda group: ranks[group[1][0]])
    return [_draft(scope, title, lessons[:_LESSONS]) for title, lessons in fresh[:_DRAFTS]]


def advice(scope: Scope, design: Design, earlier: list[Module]) -> Advice:
    atlas, merged = scope.atlas, scope.atlas.graph.verdicts.merged
    own, lessons = concepts_now(design, merged), list(filter(scope.sees, design.resources))
    taught = _taught(scope, lessons)
    teachers = Counter(one for concept in own for one in atlas.teachers(concept) if scope.sees(one))
    resources = sorted(
        teachers.keys() - {*lessons, scope.course}, key=lambda one: (one not in scope.outline, -teachers[one], one)
    )
    covered = {*own, *taught}
    for module in earlier:
        covered.update(concepts_now(module.design, merged), _taught(scope, module.design.resources))
    needs = (
        fact for concept in own for fact in atlas.facts.get(concept) or () if fact[1:3] == (PREREQUISITE_OF, concept)
    )
    missing = Counter(
        fact.source for fact in needs if fact.source in atlas.graph.concepts and fact.source not in covered
    )

    def things(ids: Iterable[str]) -> list[Thing]:
        return [scope.thing(id) for id in list(filter(scope.nameable, ids))[:_OFFERED]]

    concepts = things(concept for concept in taught if concept not in own)
    return Advice(concepts, things(resources), things(dict(missing.most_common())), _hours(scope, lessons))


def _by_community(scope: Scope) -> Iterable[tuple[str, list[str]]]:
    """Each lesson goes to the community that it teaches most of."""
    groups = communities(scope)
    group_of = {concept.id: number for number, group in enumerate(groups) for concept in group}
    lessons: dict[int, list[str]] = {}
    for lesson in scope.outline.resources:
        votes = Counter(group_of[fact.target] for fact in scope.atlas.taught_by(lesson) if fact.target in group_of)
        if votes and lesson != scope.course:
            lessons.setdefault(votes.most_common(1)[0][0], []).append(lesson)
    return (
        (groups[number][0].name[:1].upper() + groups[number][0].name[1:200], own) for number, own in lessons.items()
    )


def _draft(scope: Scope, title: str, lessons: list[str]) -> Design:
    graph, concepts = scope.atlas.graph, _taught(scope, lessons)[:_CONCEPTS]

    def titles(kinds: tuple[str, ...]) -> list[str]:
        return [graph.name(lesson) for lesson in lessons if graph.resources[lesson].kind in kinds]

    objectives = [
        f"{'Be able to' if concept.kind == 'skill' else 'Explain'} {concept.name}"
        for concept in map(graph.concepts.__getitem__, concepts[:_OBJECTIVES])
    ]
    return Design(
        title, objectives, _hours(scope, lessons), [], titles(_TASKS), "\n".join(titles(_TESTS)), lessons, concepts
    )


def _taught(scope: Scope, lessons: Iterable[str]) -> list[str]:
    """The most taught first."""
    weights: dict[str, float] = {}
    for fact in (fact for lesson in lessons for fact in scope.atlas.taught_by(lesson)):
        weights[fact.target] = weights.get(fact.target, 0) + fact.confidence
    return sorted(weights, key=lambda concept: -weights[concept])


def _hours(scope: Scope, lessons: list[str]) -> float | None:
    catalogue = scope.atlas.catalogue
    return float(np.ceil(np.nansum(catalogue.duration[catalogue.numbers(lessons)]) / 900) / 4) or None
