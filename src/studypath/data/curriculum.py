"""What teaches what and what comes first, as arrays: the part of the knowledge graph that speaks to learners."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.sparse import Sparse
from studypath.data.stored_lists import index_of


@dataclass(frozen=True)
class Ties:
    """The facts of one relation, between nodes of a curriculum."""

    source: Ints
    target: Ints
    confidence: Floats
    inferred: Flags
    group: Ints
    """Prerequisites of one target with the same group are alternatives. -1 is no group."""
    start: Floats
    """The second of the source's recording at which the best evidence stands, or NaN."""
    page: Ints
    """The page or slide of that evidence, or 0."""

    def __len__(self) -> int:
        return len(self.source)

    def where(self, kept: Flags | Ints) -> "Ties":
        return Ties(*(getattr(self, field.name)[kept] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Curriculum:
    """The nodes are the concepts and then the catalogue's resources: resource `r` is node `len(concepts) + r`."""

    concepts: list[str]
    names: list[str]
    aliases: list[list[str]]
    skills: Flags
    """The concepts that are something a learner can do."""
    resource_count: int
    teaches: Ties
    """From resources to concepts."""
    prerequisites: Ties
    """From what comes first to what needs it. Either end may be a concept or a resource. There is no cycle."""
    broader: Ties
    """From a concept to a narrower one."""
    clips: Floats | None = None
    """For each of `teaches`, the first and last second of the section that teaches it, or NaN where none is marked."""
    sequenced: Ints | None = None
    """The nodes at either end of a prerequisite that an ingested table states."""
    bars: Ints | None = None
    """For each of `teaches`, the bar of a score that shows it, or 0. None if there is no such bar."""

    def bar(self, tie: int) -> int | None:
        return None if self.bars is None else int(self.bars[tie]) or None

    @property
    def size(self) -> int:
        return len(self.concepts) + self.resource_count

    @cached_property
    def index(self) -> Mapping[str, int]:
        return index_of(self.concepts)

    @cached_property
    def taught(self) -> Sparse:
        """Resources by concepts: the confidence that one teaches the other."""
        ties, count = self.teaches, len(self.concepts)
        return Sparse.from_entries(ties.source - count, ties.target, ties.confidence, (self.resource_count, count))

    @cached_property
    def teachers(self) -> Sparse:
        """Concepts by resources."""
        return self.taught.transposed()

    def known_from(self, visible: Flags) -> Flags:
        """The concepts that may be named to someone who can see these resources: not those of hidden ones alone."""
        teachers = self.teachers
        seen = np.bincount(teachers.rows, visible[teachers.columns], len(self.concepts)) > 0
        return seen | (teachers.lengths == 0)
