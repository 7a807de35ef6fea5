"""What can truly be said for each scorer: a kind of sentence, what fills it, and the facts that it states."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.data.records import AVOIDS, LIKES
from studypath.engine.followers import FEWEST_LEARNERS
from studypath.engine.stages import Stages
from studypath.engine.standing import Standing
from studypath.explanations.causes import READINESS, cause_of
from studypath.explanations.commonness import common_links
from studypath.explanations.results import Fact
from studypath.explanations.subjects import Need, Subjects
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
    def _subjects(self) -> Subjects:
        return Subjects(self.standing)

    def _named(self, node: int) -> str:
        return self.wording.quoted(self._subjects.name(node))

    def _lesson(self, kind: str, tie: int, *facts: Fact, **slots: str) -> Claim:
        """A claim that names a concept of the resource, and where it is taught."""
        fact = self._subjects.teaching(tie)
        concept = self._named(self._subjects.curriculum.teaches.target[tie])
        slots |= {"concept": concept, "place": self.wording.place(fact.start, fact.page, fact.bar)}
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
        subjects = self._subjects
        own, other = subjects.taught(resource), subjects.taught(source)
        for concept, tie in own.items():
            if concept in other and subjects.telling(concept):
                return self._lesson("shares", tie, subjects.teaching(other[concept]))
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
                elif relation == "linked_to" and id in catalogue.index:
                    # That both lead to a third course is true, but reads as if they shared its content.
                    continue
                facts = tuple(Fact(end, relation, id) for end in pair)
                return Claim("sibling" if relation == "part_of" else "shares", slots, facts)
        return None

    def _name_of_third(self, node: int) -> str | None:
        catalogue, id = self._catalogue, self._catalogue.graph.nodes[node]
        if id in catalogue.index:
            return catalogue.name(catalogue.index[id]) if self.standing.visible[catalogue.index[id]] else None
        if (concept := self._subjects.curriculum.index.get(id)) is not None:
            return self._subjects.name(concept) if self._subjects.telling(concept) else None
        return catalogue.graph.label(node)

    def _prerequisites(self, source: int, resource: int) -> Claim | None:
        subjects = self._subjects
        given, own = subjects.taught(source), subjects.taught(resource)
        for need in subjects.needs(resource):
            if need.needed == subjects.node(source) and need.by not in own:
                return Claim("builds", {}, (subjects.needing(need),))
            if need.needed in given and subjects.telling(need.needed):
                facts, needed = (
                    (subjects.teaching(given[need.needed]), subjects.needing(need)),
                    self._named(need.needed),
                )
                if need.by not in own:
                    return Claim("needs", {"needed": needed}, facts)
                if need.by not in given and subjects.telling(need.by):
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
        if scorer == SyllabusScorer.name and not self.standing.history.for_scoring().lengths[0]:
            return self._opening(resource)
        return None

    def _opening(self, resource: int) -> Claim | None:
        syllabus, ids = cast(SyllabusScorer, self.stages.blend.scorers[SyllabusScorer.name]), self._catalogue.ids
        if syllabus.course[resource] < 0:
            return None
        if not syllabus.unaided:
            early = syllabus.place[resource] < _EARLY_PLACES
            return Claim("early", {}, (Fact(ids[resource], "early_in_syllabus"),)) if early else None
        if (before := syllabus.before(resource, self._open_lessons)) is None:
            return Claim("first", {}, (Fact(ids[resource], "first_in_syllabus"),))
        source = self.wording.quoted(self._catalogue.name(before))
        return Claim("follows", {"source": source}, (Fact(ids[resource], "next_in_syllabus", ids[before]),))

    @cached_property
    def _open_lessons(self) -> Flags:
        """An empty module has a place in the syllabus, but is nothing to study."""
        return self.standing.visible & ~self.standing.recommender.eligibility.of_kinds(("module",))

    def of_learner(self, scorer: str, resource: int) -> Claim | None:
        """From what the learner knows and wants."""
        if scorer == "goal":
            return self._wish(scorer, resource)
        if cause_of(scorer) != "prerequisites":
            return None
        subjects = self._subjects
        for need in subjects.needs(resource):
            if subjects.is_concept(need.needed) and subjects.mastered(need.needed) and subjects.telling(need.needed):
                return Claim("ready", {"needed": self._named(need.needed)}, self._readiness(need, resource))
        if scorer == READINESS:
            for concept, tie in subjects.taught(resource).items():
                if not subjects.mastered(concept) and subjects.telling(concept):
                    return self._lesson("fresh", tie, Fact(subjects.id(concept), "not_mastered"))
        return None

    def of_history(self, scorer: str, resource: int, liked: list[int]) -> Claim | None:
        """For a scorer that the history as a whole moves, though no one resource of it matters."""
        cause, catalogue = cause_of(scorer), self._catalogue
        if cause == "links":
            subjects = self._subjects
            for concept, tie in subjects.taught(resource).items():
                if subjects.telling(concept) and not set(subjects.teachers(concept)).isdisjoint(liked):
                    return self._lesson("revisits", tie, Fact(subjects.id(concept), "met"))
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
        subjects = self._subjects
        through = [subjects.teaching(subjects.taught(resource)[need.by])] if subjects.is_concept(need.by) else []
        return Fact(subjects.id(need.needed), "mastered"), subjects.needing(need), *through

    def _wish(self, scorer: str, resource: int) -> Claim | None:
        """The scorer answers both to the goal and to what the learner has said they want."""
        subjects, goal, candidate = self._subjects, self.standing.goal, np.array([[resource]], np.int32)
        if goal is not None and self.stages.blend.scorers[scorer].scores_at(self._without_likes, candidate)[0, 0] > 0:
            fact = Fact(self._catalogue.ids[resource], "leads_to_goal", subjects.id(goal))
            return Claim("goal", {"goal": self._named(goal)}, (fact,))
        wishes = {said.subject: said.stance for said in self.standing.statements if said.stance in (LIKES, AVOIDS)}
        for concept, tie in subjects.taught(resource).items():
            if wishes.get(subjects.id(concept)) == LIKES and subjects.telling(concept):
                return self._lesson("wanted", tie, Fact(subjects.id(concept), "wanted"))
        return None

    @cached_property
    def _without_likes(self) -> Histories:
        history = self.standing.history
        said = [one for one in history.statements[0] if one.stance != LIKES]
        return history if len(said) == len(history.statements[0]) else replace(history, statements={0: said})

    def _format(self, resource: int) -> Claim | None:
        catalogue = self._catalogue
        id, level, duration = catalogue.ids[resource], catalogue.levels[resource], catalogue.duration[resource]
        if np.isfinite(duration) and duration > 0:
            minutes = max(round(duration / 60), 1)
            facts = Fact(id, "kind", kind := catalogue.kinds[resource]), Fact(id, "minutes", count=minutes)
            return Claim("length", {"kind": kind, "minutes": f"{minutes:,}"}, facts)
        return Claim("level", {"level": self.wording.quoted(level)}, (Fact(id, "level", level),)) if level else None
