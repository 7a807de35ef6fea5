"""The catalogue and its concepts as one person may see them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.curriculum import Ties
from studypath.data.rollup import done_share
from studypath.engine.standing import Standing
from studypath.learner.state import MASTERED
from studypath.platform.errors import no_such_resource
from studypath.search.library import Library
from studypath.search.lookups import Lookups, lookups_of
from studypath.search.names import id_of, name_of

State = Literal["mastered", "learning", "new"]


@dataclass(frozen=True)
class Topic:
    """A concept or a resource, and how well the learner knows it."""

    id: str
    name: str
    concept: bool
    level: float
    state: State


@dataclass(frozen=True)
class Listing:
    resource: str
    title: str
    kind: str
    seconds: float | None
    progress: float


def state_of(level: float) -> State:
    return "mastered" if level >= MASTERED else "learning" if level > 0 else "new"


def known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


@dataclass(frozen=True)
class Outlook:
    standing: Standing
    library: Library
    """It knows which facts come from speaker notes or answers alone."""
    visible: Flags

    @cached_property
    def nameable(self) -> Flags:
        return self.library.nameable(self.visible)

    @property
    def first_resource(self) -> int:
        """The node of resource 0."""
        return len(self.standing.curriculum.concepts)

    @cached_property
    def lookups(self) -> Lookups:
        """They give the rows that `teaches` and `prerequisites` take."""
        return lookups_of(self.library.curriculum)

    def teaches(self, rows: Ints) -> Ties:
        """Those that may be shown. A start is that of the section which teaches the concept, where one is marked."""
        curriculum = self.library.curriculum
        rows = rows[self.nameable[curriculum.teaches.source[rows]]]
        ties = curriculum.teaches.where(rows)
        if curriculum.clips is not None:
            np.copyto(ties.start, sections := curriculum.clips[rows, 0], where=~np.isnan(sections))
        return ties

    def prerequisites(self, rows: Ints) -> Ties:
        ties = self.library.curriculum.prerequisites.where(rows)
        return ties.where(self.nameable[ties.source] & self.nameable[ties.target])

    def needs(self, node: int) -> Ints:
        """The surest first."""
        return surest_first(self.prerequisites(self.lookups.needing.unsorted(node))).source

    @cached_property
    def progress(self) -> Floats:
        """How far the learner has come in each resource. A whole counts its parts by their study time."""
        steps, wholes = self.standing.history.steps, self.standing.catalogue.wholes
        progress = np.zeros(len(self.visible), np.float32)
        reached = np.where(np.isnan(steps.progress), steps.studied == 1, done_share(steps.progress))
        np.maximum.at(progress, steps.resource, reached)
        part, entry = wholes.entries(begun := np.flatnonzero(progress))
        of_parts = np.bincount(wholes.columns[entry], wholes.values[entry] * progress[begun[part]], len(progress))
        return np.maximum(progress, of_parts).clip(0, 1)

    def shows(self, resource: str) -> bool:
        number = self.standing.catalogue.index.get(resource)
        return number is not None and bool(self.visible[number])

    def number(self, resource: str) -> int:
        if not self.shows(resource):
            raise no_such_resource(resource)
        return self.standing.catalogue.index[resource]

    def topic(self, node: int) -> Topic:
        standing, level = self.standing, float(self.standing.mastery[node])
        concept = node < self.first_resource
        return Topic(id_of(standing, node), name_of(standing, node), concept, round(level, 4), state_of(level))

    def topics(self, nodes: Iterable[int]) -> list[Topic]:
        return [self.topic(node) for node in dict.fromkeys(map(int, nodes))]

    def listing(self, resource: int) -> Listing:
        catalogue = self.standing.catalogue
        described = catalogue.ids[resource], catalogue.name(resource), catalogue.kinds[resource]
        return Listing(*described, known(catalogue.duration[resource]), round(float(self.progress[resource]), 4))


def surest_first(ties: Ties) -> Ties:
    return ties.where(np.lexsort((-ties.confidence, ties.inferred)))
