"""What can truly be said for each scorer: a kind of sentence, what fills it, and the facts that it states."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from studypath.data.catalogue import Catalogue
from studypath.engine.followers import FEWEST_LEARNERS
from studypath.engine.stages import Stages
from studypath.engine.standing import Standing
from studypath.explanations.causes import cause_of
from studypath.explanations.learning import Learning, Need
from studypath.explanations.lookups import common_links
from studypath.explanations.results import Fact
from studypath.explanations.wording import Wording
from studypath.models.graph import GraphScorer
from studypath.models.popularity import PopularityScorer
from studypath.models.syllabus import SyllabusScorer

_EARLY_PLACES = 3


class Claim(NamedTuple):
    kind: str
    """Its key in the wording."""
    slots: dict[str, str]
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class _Claims:
    standing: Standing
    stages: Stages
    wording: Wording

    @property
    def _catalogue(self) -> Catalogue:
        return self.standing.catalogue

    @cached_property
    def _learning(self) -> Learning:
        return Learning(self.standing)

    def _named(self, node: int) -> str:
        return self.wording.quoted(self._learning.name(node))

    def _lesson(self, kind: str, tie: int, *facts: Fact, **slots: str) -> Claim:
        """A claim that names a concept of the resource, and where it is taught."""
        fact = self._learning.teaching(tie)
        concept = self._named(self._learning.curriculum.teaches.target[tie])
        slots |= {"concept": concept, "place": self.wording.place(fact.start, fact.page)}
        return Claim(kind, slots, (fact, *facts))


class Citing(_Claims):
    """Claims that tie a resource to a source in the history. The caller fills the slot `source`."""

    def claim(self, scorer: str, source: int, resource: int) -> Claim | None:
        """`scorer` must give the resource something for that source."""
        writers: dict[str, Callable[[int, int], Claim | None]] = {
            "sequence": self._sequence,
            "company": self._company,
            "text": lambda *pair: self._plain("text", "text_close_to", *pair),
            "links": self._links,
            "prerequisites": self._prerequisites,
            "order": self._syllabus if scorer == SyllabusScorer.name else self._listing,
            "pattern": lambda *_: Claim("pattern", {}),
        }
        writer = writers.get(cause_of(scorer))
        return writer(source, resource) if writer else None

    def _plain(self, kind: str, relation: str, source: int, resource: int) -> Claim:
        return Claim(kind, {}, (Fact(self._catalogue.ids[resource], relation, self._catalogue.ids[source]),))

    def _followers(self, earlier: int, later: int) -> int:
        table = self.stages.followers
        return int(table.row(earlier).get(later, 0)) if table is not None and earlier < len(table) else 0

    def _group(self, kind: str, relation: str, count: int, source: int, resource: int) -> Claim | None:
        fact = Fact(self._catalogue.ids[resource], relation, self._catalogue.ids[source], count)
        return Claim(kind, {"count": f"{count:,}"}, (fact,)) if count >= FEWEST_LEARNERS else None

    def _sequence(self, source: int, resource: int) -> Claim:
        count = self._followers(source, resource)
        return self._group("followed", "taken_soon_after", count, source, resource) or Claim("next", {})

    def _company(self, source: int, resource: int) -> Claim:
        count = self._followers(source, resource) + self._followers(resource, source)
        return self._group("both", "taken_with", count, source, resource) or Claim("alongside", {})

    def _syllabus(self, source: int, resource: int) -> Claim:
        if source in self._catalogue.wholes.row(resource):
            return self._plain("part", "part_of", source, resource)
        return self._plain("follows", "follows_in_syllabus", source, resource)

    def _listing(self, source: int, resource: int) -> Claim:
        return self._plain("listed", "listed_after", source, resource)

    def _links(self, source: int, resource: int) -> Claim | None:
        learning = self._learning
        own, other = learning.taught(resource), learning.taught(source)
        for concept, tie in own.items():
            if concept in other and learning.telling(concept):
                return self._lesson("shares", tie, learning.teaching(other[concept]))
        catalogue, graph = self._catalogue, self._catalogue.graph
        pair, common = (catalogue.ids[resource], catalogue.ids[source]), common_links(catalogue)
        for column in cast(GraphScorer, self.stages.blend.scorers[GraphScorer.name]).shared(source, resource):
            if common[column]:
                continue
            if column >= len(graph.nodes):
                relation, id = "tagged", list(catalogue.tagged)[column - len(graph.nodes)]
                name: str | None = id
            elif (id := graph.nodes[column]) in pair:
                return self._plain("linked", "linked_to", source, resource)
            else:
                relation, name = "linked_to", self._name_of_third(column)
            if name:
                slots = {"concept": self.wording.quoted(name), "place": ""}
                if all(catalogue.index.get(id) in catalogue.wholes.row(part) for part in (source, resource)):
                    relation = "part_of"
                facts = tuple(Fact(end, relation, id) for end in pair)
                return Claim("sibling" if relation == "part_of" else "shares", slots, facts)
        return None

    def _name_of_third(self, node: int) -> str | None:
        catalogue, id = self._catalogue, self._catalogue.graph.nodes[node]
        if id in catalogue.index:
            return catalogue.name(catalogue.index[id]) if self.standing.visible[catalogue.index[id]] else None
        if (concept := self._learning.curriculum.index.get(id)) is not None:
            return self._learning.name(concept) if self._learning.telling(concept) else None
        return catalogue.graph.label(node)

    def _prerequisites(self, source: int, resource: int) -> Claim | None:
        learning = self._learning
        given, own = learning.taught(source), learning.taught(resource)
        for need in learning.needs(resource):
            if need.needed == learning.node(source) and need.by not in own:
                return Claim("builds", {}, (learning.needing(need),))
            if need.needed in given and learning.telling(need.needed):
                facts, needed = (
                    (learning.teaching(given[need.needed]), learning.needing(need)),
                    self._named(need.needed),
                )
                if need.by not in own:
                    return Claim("needs", {"needed": needed}, facts)
                if learning.telling(need.by):
                    return self._lesson("unlocks", own[need.by], *facts, needed=needed)
        return None


class Standalone(_Claims):
    """Claims that cite no one resource of the history."""

    def impersonal(self, scorer: str, resource: int) -> Claim | None:
        id, cause = self._catalogue.ids[resource], cause_of(scorer)
        if cause == "popularity":
            count = int(cast(PopularityScorer, self.stages.blend.scorers[PopularityScorer.name]).learners[resource])
            claim = Claim("popular", {"count": f"{count:,}"}, (Fact(id, "taken", count=count),))
            return claim if count >= FEWEST_LEARNERS else None
        if cause == "search":
            query = self.standing.history.searches[0]
            return Claim("search", {"query": self.wording.quoted(query)}, (Fact(id, "matches", query),))
        if cause == "new":
            return Claim("new", {}, (Fact(id, "new"),))
        if cause == "format":
            return self._format(resource)
        if scorer == SyllabusScorer.name and not self.standing.history.lengths[0]:
            syllabus = cast(SyllabusScorer, self.stages.blend.scorers[scorer])
            if syllabus.course[resource] >= 0 and syllabus.place[resource] < _EARLY_PLACES:
                return Claim("early", {}, (Fact(id, "early_in_syllabus"),))
        return None

    def of_learner(self, scorer: str, resource: int) -> Claim | None:
        """From what the learner knows and wants."""
        if scorer == "goal":
            return self._goal(resource)
        if cause_of(scorer) != "prerequisites":
            return None
        learning = self._learning
        for need in learning.needs(resource):
            if learning.is_concept(need.needed) and learning.mastered(need.needed) and learning.telling(need.needed):
                return Claim("ready", {"needed": self._named(need.needed)}, self._readiness(need, resource))
        if scorer == "readiness":
            for concept, tie in learning.taught(resource).items():
                if not learning.mastered(concept) and learning.telling(concept):
                    return self._lesson("fresh", tie, Fact(learning.id(concept), "not_mastered"))
        return None

    def of_history(self, scorer: str, resource: int, liked: list[int]) -> Claim | None:
        """For a scorer that the history as a whole moves, though no one resource of it matters."""
        cause, catalogue = cause_of(scorer), self._catalogue
        if cause == "links":
            learning = self._learning
            for concept, tie in learning.taught(resource).items():
                if learning.telling(concept) and not set(learning.teachers(concept)).isdisjoint(liked):
                    return self._lesson("revisits", tie, Fact(learning.id(concept), "met"))
        if cause == "order":
            for whole in catalogue.wholes.row(resource):
                if self.standing.visible[whole] and not {whole, *catalogue.parts.row(whole)}.isdisjoint(liked):
                    facts = (
                        Fact(catalogue.ids[resource], "part_of", catalogue.ids[whole]),
                        Fact(catalogue.ids[whole], "begun"),
                    )
                    return Claim("course", {"course": self.wording.quoted(catalogue.name(whole))}, facts)
        kind = {"sequence": "next", "company": "alongside", "text": "text", "pattern": "pattern"}.get(cause)
        return Claim(f"{kind}.general", {}) if kind else None

    def _readiness(self, need: Need, resource: int) -> tuple[Fact, ...]:
        learning = self._learning
        through = [learning.teaching(learning.taught(resource)[need.by])] if learning.is_concept(need.by) else []
        return Fact(learning.id(need.needed), "mastered"), learning.needing(need), *through

    def _goal(self, resource: int) -> Claim | None:
        goal = getattr(self.standing, "goal", None)
        if goal is None or not self._learning.nameable(goal):
            return None
        fact = Fact(self._catalogue.ids[resource], "leads_to_goal", self._learning.id(goal))
        return Claim("goal", {"goal": self._named(goal)}, (fact,))

    def _format(self, resource: int) -> Claim | None:
        catalogue = self._catalogue
        id, level, duration = catalogue.ids[resource], catalogue.levels[resource], catalogue.duration[resource]
        if np.isfinite(duration) and duration > 0:
            minutes = max(round(duration / 60), 1)
            facts = Fact(id, "kind", kind := catalogue.kinds[resource]), Fact(id, "minutes", count=minutes)
            return Claim("length", {"kind": kind, "minutes": f"{minutes:,}"}, facts)
        return Claim("level", {"level": self.wording.quoted(level)}, (Fact(id, "level", level),)) if level else None
