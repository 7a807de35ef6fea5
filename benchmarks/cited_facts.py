"""Checks the facts that reasons cite against the tables and the knowledge graph, with none of the explainer's code."""

from collections import defaultdict

from studypath.data.tables import Tables
from studypath.engine.standing import Standing
from studypath.explanations.results import Fact
from studypath.graph.knowledge import KnowledgeGraph
from studypath.models.words import terms

_FEWEST_LEARNERS, _SOON, _LISTED_AHEAD = 5, 5, 10


class Records:
    def __init__(self, tables: Tables, graph: KnowledgeGraph) -> None:
        self.resources = {row["id"]: row for row in tables.resources.iter_rows(named=True)}
        self.listed = {id: place for place, id in enumerate(self.resources)}
        self.facts = {fact.triple: fact for fact in graph.facts}
        self.linked = {frozenset((fact.source, fact.target)) for fact in graph.facts}
        self.wholes, self.teachers = defaultdict(set), defaultdict(set)
        for source, relation, target in self.facts:
            if relation == "part_of":
                self.wholes[source].add(target)
            elif relation == "teaches":
                self.teachers[target].add(source)
        self.routes: dict[str, dict[str, int]] = defaultdict(dict)
        self.takers = defaultdict(set)
        for learner, resource in tables.events.sort("time", maintain_order=True)["learner", "resource"].iter_rows():
            self.routes[learner].setdefault(resource, len(self.routes[learner]))
            self.takers[resource].add(learner)

    def hold(self, fact: Fact, standing: Standing) -> bool:
        """An unknown relation does not hold."""
        subject, other, count = fact.subject, fact.object, fact.count or 0
        taken = {event.resource for event in standing.events}
        own = [event for event in standing.events if event.resource == subject]
        progress = max((1 if event.action == "complete" else event.progress or 0 for event in own), default=0)
        row, both = self.resources.get(subject, {}), self.takers[subject] & self.takers[other]
        match fact.relation:
            case "in_history":
                return subject in taken
            case "finished":
                return progress >= 0.9 - 1e-4
            case "started":
                return 0 < progress <= 0.9
            case "begun":
                return any(subject == resource or subject in self._above(resource) for resource in taken)
            case "met":
                return bool(self.teachers[subject] & taken)
            case "mastered" | "not_mastered":
                known = standing.mastery[standing.curriculum.index[subject]] >= 0.5
                return known == (fact.relation == "mastered")
            case "taken":
                return len(self.takers[subject]) == count >= _FEWEST_LEARNERS
            case "taken_with":
                return len(both) >= count >= _FEWEST_LEARNERS
            case "taken_soon_after":
                gaps = [self.routes[learner][subject] - self.routes[learner][other] for learner in both]
                return sum(0 < gap <= _SOON for gap in gaps) == count >= _FEWEST_LEARNERS
            case "teaches" | "prerequisite_of":
                stored = self.facts.get((subject, fact.relation, other))
                places = [(None, None), *((one.start, one.page) for one in stored.evidence)] if stored else []
                return any(abs((s or 0) - (fact.start or 0)) < 0.1 and (p or None) == fact.page for s, p in places)
            case "part_of":
                return other in self._above(subject)
            case "linked_to":
                return frozenset((subject, other)) in self.linked
            case "tagged":
                return other in [tag.casefold() for tag in row["tags"] or ()]
            case "follows_in_syllabus":
                return bool(self._above(subject) & self._above(other))
            case "listed_after":
                return 0 < self.listed[subject] - self.listed[other] <= _LISTED_AHEAD
            case "text_close_to":
                return bool(self._terms(subject) & self._terms(other))
            case "minutes":
                return abs(row["duration"] / 60 - count) < 1
            case "level" | "kind":
                return row[fact.relation] == other
            case "favoured_by":
                scorer = standing.recommender.main.blend.scorers[other]
                return scorer.scores(standing.history)[0, standing.catalogue.index[subject]] > 0
        return False

    def _above(self, resource: str) -> set[str]:
        return {found for whole in self.wholes[resource] for found in (whole, *self._above(whole))}

    def _terms(self, resource: str) -> set[str]:
        row = self.resources[resource]
        return set(terms(" ".join(filter(None, (row["title"], row["description"], *(row["tags"] or ()))))))
