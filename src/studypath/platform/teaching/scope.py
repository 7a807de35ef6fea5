"""One course as one teacher may see it: its own material, and of the rest only what a learner could."""

import difflib
from dataclasses import dataclass, field
from functools import cached_property

from studypath.data.arrays import Flags
from studypath.errors import StudypathError
from studypath.graph.facts import INFERRED, SAME_AS, Fact
from studypath.platform.errors import NotFound
from studypath.platform.identity import Identity
from studypath.platform.permissions import Permissions
from studypath.platform.teaching.atlas import RELATIONS, Atlas, ByNode, Outline
from studypath.serving.standings import standing_of


@dataclass(frozen=True)
class Thing:
    """A concept or a resource."""

    id: str
    name: str
    concept: bool
    in_course: bool


@dataclass(frozen=True)
class Scope:
    atlas: Atlas
    outline: Outline
    taught: Flags
    """The resources of all the teacher's courses."""
    visible: Flags
    """Those, and the others that the teacher may be told about."""
    _nameable: dict[str, bool] = field(default_factory=dict)

    @staticmethod
    def of(atlas: Atlas, permissions: Permissions, who: Identity, course: str, now: float) -> "Scope":
        permissions.require_course(who, course)
        standing = standing_of(atlas.store, atlas.model, who.learner, None, now)
        masks = permissions.taught(who, atlas.catalogue), permissions.visible(who, standing)
        return Scope(atlas, atlas.outline(course), *masks)

    @property
    def course(self) -> str:
        return self.outline.course

    @property
    def title(self) -> str:
        return self.atlas.graph.name(self.course)

    def teaches(self, resource: str) -> bool:
        return self._flagged(self.taught, resource)

    def sees(self, resource: str) -> bool:
        return self._flagged(self.visible, resource)

    def nameable(self, node: str) -> bool:
        """Not a hidden resource of another course, nor a concept that only such resources teach."""
        if node not in self._nameable:
            if any(self.sees(fact.source) for fact in self.outline.concepts.get(node, ())):
                self._nameable[node] = True
            elif self.atlas.graph.concept(node):
                self._nameable[node] = not (teachers := self.atlas.teachers(node)) or any(map(self.sees, teachers))
            else:
                self._nameable[node] = self.sees(node)
        return self._nameable[node]

    def shared(self, concept: str) -> bool:
        """Whether somebody else's course teaches it, or has been said to rest on it."""
        atlas = self.atlas
        if concept in atlas.graph.proposed:
            return False
        if not all(map(self.teaches, atlas.teachers(concept))):
            return True
        resting = [fact.target for fact in atlas.facts[concept] if fact.origin != INFERRED and fact.source == concept]
        atlas.load_teachers(resting)
        holders = ([other] if other in atlas.graph.resources else atlas.teachers(other) for other in resting)
        return not all(self.teaches(holder) for listed in holders for holder in listed)

    def shows(self, fact: Fact) -> bool:
        return self.outline.concerns(fact) and self.nameable(fact.source) and self.nameable(fact.target)

    @cached_property
    def facts(self) -> list[Fact]:
        return sorted(
            self._among(self.atlas.concerning(self.outline)[0]), key=lambda fact: RELATIONS.index(fact.relation)
        )

    @cached_property
    def review(self) -> list[Fact]:
        """Doubtful merges first, then the likeliest."""
        waiting = self._among(self.atlas.concerning(self.outline)[1])
        return sorted(waiting, key=lambda fact: (fact.relation != SAME_AS, -fact.confidence))

    def thing(self, node: str) -> Thing:
        graph = self.atlas.graph
        return Thing(node, graph.name(node), node not in graph.resources, node in self.outline)

    def find(self, name: str, concept: bool | None = None) -> str:
        """By id, name, alias or title. The course's own come first, then concepts. `concept` fixes the sort."""
        graph = self.atlas.graph

        def fits(node: str) -> bool:
            return self.nameable(node) and concept in (None, node not in graph.resources)

        def rank(node: str) -> tuple[bool, bool, bool]:
            return node not in self.outline, node in graph.resources, graph.name(node).casefold() != folded

        if fits(name):
            return name
        folded = " ".join(name.split()).casefold()
        found = sorted(filter(fits, self.atlas.named(folded)), key=rank)
        if not found:
            own = [graph.name(node) for node in (*self.outline.concepts, *self.outline.resources) if fits(node)]
            near = ", ".join(f"“{one}”" for one in difflib.get_close_matches(name, own))
            sort = {None: "concept or lesson", True: "concept", False: "lesson"}[concept]
            raise NotFound(f"No {sort} is called “{name}”." + f" Did you mean {near}?" * bool(near))
        if len(equals := [node for node in found if rank(node) == rank(found[0])]) > 1:
            raise StudypathError(
                f"Several things are called “{name}”. Give one of their ids: {', '.join(equals[:10])}."
            )
        return found[0]

    def _flagged(self, flags: Flags, resource: str) -> bool:
        number = self.outline.resources.get(resource) or self.atlas.catalogue.index.get(resource)
        return number is not None and bool(flags[number])

    def _among(self, by_node: ByNode) -> list[Fact]:
        nodes = (*self.outline.concepts, *self.outline.resources)
        return list({fact[:3]: fact for node in nodes for fact in by_node.get(node, ()) if self.shows(fact)}.values())
