"""A school's courses as graphs of the concepts that they teach."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.sparse import Sparse
from studypath.errors import StudypathError
from studypath.learner.matching.graphs import Graph
from studypath.learner.matching.names import Reader

MOST_CONCEPTS = 256


class School(Protocol):
    """A `Standing` is one."""

    @property
    def catalogue(self) -> Catalogue: ...
    @property
    def curriculum(self) -> Curriculum: ...
    @property
    def visible(self) -> Flags: ...


class Syllabuses:
    """Unless `hidden`, it knows only the visible resources and what they teach."""

    def __init__(self, school: School, hidden: bool) -> None:
        self.catalogue, self.curriculum = school.catalogue, school.curriculum
        self._shown = school.visible | hidden
        self._hint = "" if hidden else " Hidden and members-only resources count only with --hidden."
        count, parts = len(self.catalogue), self.catalogue.parts
        inside = parts.with_values(1) + Sparse.one_per_row(np.arange(count), 1, count)
        inside = inside.where(self._shown[inside.rows] & self._shown[inside.columns])
        self._taught = inside.times(self.curriculum.taught)

    def find(self, text: str) -> int:
        """The resource with this id or title, which must teach something."""
        from rapidfuzz import fuzz, process

        titles = {number: self.catalogue.name(number) for number in np.flatnonzero(self._shown).tolist()}
        found = [number for number, title in titles.items() if title.casefold() == text.casefold()]
        found = [number for number in found if self.catalogue.courses[number]] or found
        if self.catalogue.index.get(text) in titles:
            found = [self.catalogue.index[text]]
        if not found:
            close = process.extract(text, titles, scorer=fuzz.ratio, processor=str.casefold, limit=3)
            nearest = ", ".join(repr(title) for title, *_ in close)
            raise StudypathError(f"There is no course {text!r}.{nearest and f' The nearest: {nearest}.'}{self._hint}")
        if len(found) > 1:
            ids = ", ".join(self.catalogue.ids[number] for number in found[:10])
            raise StudypathError(f"Several resources are called {text!r}. Give one of their ids: {ids}.")
        if not self.count(found[0]):
            raise StudypathError(f"{text!r} teaches no known concept. `studypath build` finds them.{self._hint}")
        return found[0]

    def courses(self) -> list[int]:
        if found := np.flatnonzero(self.catalogue.courses & (self._taught.lengths > 0)).tolist():
            return found
        raise StudypathError(f"No course teaches a known concept. `studypath build` finds them.{self._hint}")

    def count(self, course: int) -> int:
        return int(self._taught.starts[course + 1] - self._taught.starts[course])

    def concepts(self, course: int) -> Ints:
        """The most taught first."""
        taught = self._taught.row(course)
        return np.array(sorted(taught, key=lambda concept: (-taught[concept], concept))[:MOST_CONCEPTS])

    def names(self, concepts: Ints) -> list[str]:
        return [self.curriculum.names[concept] for concept in concepts]

    def graph(self, course: int, read: Reader) -> Graph:
        """A concept's links weigh no more than its name, together, since inferred links are the less certain."""
        concepts = self.concepts(course)
        linked = self._links[concepts][:, concepts].toarray() > 0
        degree = np.maximum(linked.sum(1), 2)
        return Graph(read(self.names(concepts)), (linked / np.maximum.outer(degree, degree)).astype(np.float32))

    @cached_property
    def _links(self) -> Any:
        ties, size = (self.curriculum.prerequisites, self.curriculum.broader), self.curriculum.size
        source, target = np.concatenate([(one.source, one.target) for one in ties], 1)
        links = Sparse.from_entries(source, target, 1, (size, size)).without_diagonal().scipy()
        return links + links.T
