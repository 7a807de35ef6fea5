"""What a resource teaches and needs, kept to what one learner may be told."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from studypath.data.curriculum import Curriculum
from studypath.engine.standing import Standing
from studypath.explanations.commonness import too_common
from studypath.explanations.results import Fact
from studypath.learner.state import MASTERED
from studypath.search.lookups import Lookups, lookups_of
from studypath.search.names import id_of, name_of, nameable


class Need(NamedTuple):
    """A tie of the curriculum's prerequisites."""

    needed: int
    by: int
    """The resource's own node, or a concept that it teaches."""


@dataclass(frozen=True)
class Subjects:
    """Resources are given by their number in the catalogue, and all else as nodes of the curriculum."""

    standing: Standing

    @property
    def curriculum(self) -> Curriculum:
        return self.standing.curriculum

    @cached_property
    def _lookups(self) -> Lookups:
        return lookups_of(self.curriculum)

    def node(self, resource: int) -> int:
        return len(self.curriculum.concepts) + resource

    def is_concept(self, node: int) -> bool:
        return node < self.node(0)

    def id(self, node: int) -> str:
        return id_of(self.standing, node)

    def name(self, node: int) -> str:
        return name_of(self.standing, node)

    def teachers(self, concept: int) -> list[int]:
        """The visible resources that teach it, the surest first."""
        resources = self.curriculum.teaches.source[self._lookups.taught_by[concept]] - self.node(0)
        return resources[self.standing.visible[resources]].tolist()

    def nameable(self, node: int) -> bool:
        """Not a hidden resource, nor a concept that only hidden ones teach."""
        return nameable(self.standing, node)

    def telling(self, node: int) -> bool:
        """Nameable, and not something that nearly everything shares."""
        teachers = len(self._lookups.taught_by.unsorted(node))
        return not too_common(teachers, self.curriculum.resource_count) and self.nameable(node)

    def mastered(self, node: int) -> bool:
        return bool(self.standing.mastery[node] >= MASTERED)

    def taught(self, resource: int) -> dict[int, int]:
        """Its concepts, the surest first, each with its tie."""
        ties = self._lookups.teaching[self.node(resource)]
        return dict(zip(self.curriculum.teaches.target[ties].tolist(), ties.tolist(), strict=True))

    def teaching(self, tie: int) -> Fact:
        ties = self.curriculum.teaches
        start = None if np.isnan(ties.start[tie]) else round(float(ties.start[tie]), 2)
        ends = self.id(ties.source[tie]), "teaches", self.id(ties.target[tie])
        return Fact(*ends, start=start, page=int(ties.page[tie]) or None, bar=self.curriculum.bar(tie))

    def needs(self, resource: int) -> Iterator[Need]:
        """Its own prerequisites, then those of its concepts, less what it teaches itself."""
        own = dict.fromkeys([self.node(resource), *self.taught(resource)])
        sources, needing = self.curriculum.prerequisites.source, self._lookups.needing
        return (Need(needed, node) for node in own for needed in sources[needing[node]].tolist() if needed not in own)

    def needing(self, need: Need) -> Fact:
        return Fact(self.id(need.needed), "prerequisite_of", self.id(need.by))
