"""The knowledge graph as it stands: a teacher's word first, then the ingested tables, then what a build found."""

import difflib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from studypath.data.collector import collector_paused
from studypath.data.records import Link, Resource
from studypath.errors import StudypathError
from studypath.graph.edits import Triple, Verdicts
from studypath.graph.facts import (
    AUTHORED,
    BROADER_THAN,
    CONFIRMED,
    INFERRED,
    KEPT,
    LEARNABLE,
    MENTIONS,
    PREREQUISITE_OF,
    RELATED_TO,
    SAME_AS,
    TEACHES,
    Concept,
    Evidence,
    Fact,
)
from studypath.ingest.cycles import AcyclicLinks, near_cycles

ORDERING = (PREREQUISITE_OF, BROADER_THAN)
"""The relations that never hold a cycle."""
BETWEEN_CONCEPTS = (RELATED_TO, *ORDERING)
"""A link of these relations makes a concept of either end that is not a resource, as `teaches` does of its target."""

_BY_TEACHER = (Evidence(None, "teacher", "A teacher added or confirmed it."),)
_BY_TABLE = (Evidence(None, "table", "An ingested table or folder states it."),)


@dataclass(frozen=True)
class Sources:
    """All that a graph is put together from."""

    resources: Sequence[Resource]
    concepts: Sequence[Concept]
    """Authored ones, then inferred ones."""
    links: Sequence[Link]
    inferred: Sequence[Fact]
    verdicts: Verdicts
    closed: Sequence[str] = ()


@dataclass(frozen=True)
class KnowledgeGraph:
    resources: dict[str, Resource]
    concepts: dict[str, Concept]
    facts: list[Fact] = field(default_factory=list)
    review: list[Fact] = field(default_factory=list)
    """Doubtful merges and near misses that await a teacher, the likeliest first."""
    cycles: list[list[str]] = field(default_factory=list)
    """The cycles that authored or confirmed facts would have closed. Those facts are left out."""
    proposed: dict[str, Concept] = field(default_factory=dict)
    """Concepts that only facts in the review queue speak for. Confirming such a fact admits its concept."""
    groups: dict[Triple, str] = field(default_factory=dict)
    """Prerequisites of one target that share a group are alternatives."""
    entities: dict[str, Concept] = field(default_factory=dict)
    """The named things that are neither resources nor concepts, such as composers."""
    closed: frozenset[str] = frozenset()
    """The resources that only their members may see."""
    rejected: set[str] = field(default_factory=set)
    """The concepts that a teacher has taken out, and any that a later build found under one of their names."""

    @staticmethod
    @collector_paused()
    def of(sources: Sources) -> "KnowledgeGraph":
        return without_facts(sources, rejected_names(sources.verdicts, sources.concepts)).with_facts(sources)

    def with_facts(self, sources: Sources) -> "KnowledgeGraph":
        """The same things, with what these sources say of them in place of its facts."""
        verdicts, rejected, proposed = sources.verdicts, self.rejected, self.proposed
        facts, review = [], []
        for triple, fact in _by_authority(sources):
            source, relation, target = triple
            if verdicts.facts.get(triple) is False or source in rejected or target in rejected or source == target:
                continue
            if source in proposed or target in proposed:
                review += [fact] if relation == TEACHES else []
            elif fact.origin == INFERRED and (fact.confidence < KEPT or relation == SAME_AS):
                review.append(fact)
            else:
                facts.append(fact)
        closing = _closing_cycles(facts)
        return replace(
            self,
            facts=[fact for place, fact in enumerate(facts) if place not in closing] if closing else facts,
            review=sorted(review, key=lambda fact: (fact.relation != SAME_AS, -fact.confidence)),
            cycles=[closing[place] for place in sorted(closing) if facts[place].origin != INFERRED],
            groups={verdicts.spelt(*link[:3]): link.group for link in sources.links if link.group},
        )

    def counts(self) -> dict[str, int]:
        """Of concepts, of the facts of each relation, and of what awaits review."""
        relations = Counter(fact.relation for fact in self.facts)
        return {"concepts": len(self.concepts), **dict(relations.most_common()), "to review": len(self.review)}

    def concept(self, node: str) -> Concept | None:
        """Proposed ones and entities included."""
        return self.concepts.get(node) or self.proposed.get(node) or self.entities.get(node)

    def name(self, node: str) -> str:
        if concept := self.concept(node):
            return concept.name
        return (node in self.resources and self.resources[node].title) or node

    def about(self, name: str) -> list[Fact]:
        """The facts at either end of which this concept or resource stands."""
        node = self.find(name)
        return [fact for fact in self.facts if node in (fact.source, fact.target)]

    def knows(self, name: str) -> bool:
        """Whether a thing has this id, name, alias or title."""
        return name in self.resources or self.concept(name) is not None or name.casefold() in self._named

    def find(self, name: str, resource: bool = False) -> str:
        """The id of the node with this id, or else with this name, alias or title in any letter case.

        A lesson often has the name of its concept. That is then the concept, unless a `resource` is asked for.
        """
        titled = [
            id for id, one in self.resources.items() if resource and (one.title or "").casefold() == name.casefold()
        ]
        if name in self.resources or (self.concept(name) and not titled):
            return name
        found = titled or self._named.get(name.casefold(), [])
        if len(found) == 1:
            return found[0]
        if found:
            raise StudypathError(f"Several things are called {name!r}. Give one of these ids: {', '.join(found[:10])}.")
        if any(name in (fact.source, fact.target) for fact in self.facts):
            return name
        near = difflib.get_close_matches(name.casefold(), self._named)
        raise StudypathError(f"Nothing in the graph is called {name!r}." + f" Nearest: {', '.join(near)}." * bool(near))

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """A concept's name outranks another's alias, and both outrank a resource's title."""
        named: dict[str, list[str]] = {}
        for pairs in (
            [(resource.title, resource.id) for resource in self.resources.values() if resource.title],
            [(concept.name, concept.id) for concept in self.proposed.values()],
            [(name, one.id) for one in self.entities.values() for name in (one.name, *one.aliases)],
            [(alias, concept.id) for concept in self.concepts.values() for alias in concept.aliases],
            [(concept.name, concept.id) for concept in self.concepts.values()],
        ):
            level: dict[str, dict[str, None]] = {}
            for name, node in pairs:
                level.setdefault(name.casefold(), {})[node] = None
            named |= {name: list(nodes) for name, nodes in level.items()}
        return named


def rejected_names(verdicts: Verdicts, concepts: Iterable[Concept]) -> set[str]:
    """Case-folded. `concepts` must hold the rejected ones."""
    ids = {id for id, kept in verdicts.concepts.items() if not kept}
    names = {name.casefold() for id in ids for name in verdicts.known_as[id]}
    return names | {alias.casefold() for one in concepts if one.id in ids for alias in one.aliases}


def without_facts(sources: Sources, barred_names: Container[str]) -> KnowledgeGraph:
    resources, verdicts = {resource.id: resource for resource in sources.resources}, sources.verdicts
    rejected = {id for id, kept in verdicts.concepts.items() if not kept}
    unjudged = (one for one in sources.concepts if one.origin == INFERRED and one.id not in verdicts.concepts)
    rejected.update(one.id for one in unjudged if one.name.casefold() in barred_names)
    graph = KnowledgeGraph(resources, {}, closed=frozenset(sources.closed), rejected=rejected)
    for id, concept in _concepts(sources, resources).items():
        if id not in rejected and id not in verdicts.merged:
            home = graph.concepts if concept.kind in LEARNABLE else graph.entities
            (home if concept.confidence >= KEPT else graph.proposed)[id] = concept
    return graph


def _concepts(sources: Sources, resources: dict[str, Resource]) -> dict[str, Concept]:
    verdicts = sources.verdicts
    concepts: dict[str, Concept] = {}
    for concept in sources.concepts:
        concepts.setdefault(concept.id, concept)
    for source, relation, target, _, _ in sources.links:
        for end in (source, target) if relation in BETWEEN_CONCEPTS else (target,) if relation == TEACHES else ():
            if (known := concepts.get(end)) is None:
                if end not in resources:
                    concepts[end] = Concept(end, end)
            elif known.confidence < 1:
                concepts[end] = known._replace(confidence=1.0)
    for id, kept in verdicts.concepts.items():
        names = verdicts.known_as[id]
        concept = concepts.pop(id, Concept(id, names[0] if names else id, origin=CONFIRMED))
        if kept:
            gone = [concepts[old] for old in verdicts.absorbed.get(id, ()) if old in concepts]
            name = verdicts.names.get(id, concept.name)
            others = [*names, *(alias for one in (concept, *gone) for alias in (one.name, *one.aliases))]
            origin = AUTHORED if concept.origin == AUTHORED else CONFIRMED
            aliases = tuple(alias for alias in dict.fromkeys(others) if alias != name)
            concepts[id] = concept._replace(name=name, aliases=aliases, confidence=1.0, origin=origin)
    return concepts


def _by_authority(sources: Sources) -> Iterator[tuple[Triple, Fact]]:
    """Each triple once, the surest first. A lesser source still adds its evidence."""
    verdicts = sources.verdicts
    facts = {triple: Fact(*triple, 1.0, CONFIRMED, _BY_TEACHER) for triple, yes in verdicts.facts.items() if yes}
    for source, relation, target, _, _ in sources.links:
        triple = verdicts.spelt(source, relation, target)
        facts.setdefault(triple, Fact(*triple, 1.0, AUTHORED, _BY_TABLE))
    for fact in sorted(sources.inferred, key=lambda fact: -fact.confidence):
        triple = verdicts.spelt(*fact.triple)
        if (surer := facts.get(triple)) is None:
            facts[triple] = fact if triple == fact.triple else Fact(*triple, *fact[3:])
        elif surer.origin != INFERRED:
            facts[triple] = surer._replace(evidence=surer.evidence + fact.evidence)
    for triple, fact in facts.items():
        # That a resource mentions a concept goes without saying once it teaches it.
        taught = facts.get((fact.source, TEACHES, fact.target)) if fact.relation == MENTIONS else None
        if not taught or taught.confidence < KEPT:
            yield triple, fact


def _closing_cycles(facts: Sequence[Fact]) -> dict[int, list[str]]:
    """By its place, each fact that would close a cycle with earlier ones, and that cycle."""
    closing = {}
    for relation in ORDERING:
        pairs = {place: (fact.source, fact.target) for place, fact in enumerate(facts) if fact.relation == relation}
        tangled, links = near_cycles(pairs.values()), AcyclicLinks()
        for place, pair in pairs.items() if tangled else ():
            if tangled.issuperset(pair) and (cycle := links.add(*pair)):
                closing[place] = cycle
    return closing
