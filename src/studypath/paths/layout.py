"""A curriculum laid out for walking from one node to the next. It is the same for every learner, and made once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.teaching_order import syllabus_of
from studypath.search.lookups import grouped

TASK_KINDS = ("exercise", "assignment", "problem", "lab", "project", "homework", "practice")
CHECK_KINDS = ("quiz", "test", "exam", "assessment")

_USUAL_SECONDS = 900.0
"""Where no resource has a duration."""


class Lists:
    """Columns of facts, grouped by one end. Slicing a memory view is several times quicker than slicing an array."""

    def __init__(self, owners: Ints, count: int, *columns: NDArray[Any], kept: Flags | None = None) -> None:
        # What is not kept goes to an owner past the last.
        starts, order = grouped(owners if kept is None else np.where(kept, owners, count), count + 1)
        self._starts = starts.data
        self._columns = [column.take(order[: starts[count]]).data for column in columns]

    def __getitem__(self, owner: int) -> list[int]:
        """The first column."""
        return self._columns[0][self._starts[owner] : self._starts[owner + 1]].tolist()

    @cached_property
    def filled(self) -> memoryview:
        """Whether each owner has any."""
        return (np.diff(self._starts) > 0).data

    def having(self, test: Callable[..., Flags]) -> memoryview:
        """Whether each owner has a fact that passes a test of the whole columns."""
        passing = np.flatnonzero(test(*map(np.asarray, self._columns)))
        return (np.diff(passing.searchsorted(self._starts)) > 0).data

    def rows(self, owner: int) -> Iterator[tuple[Any, ...]]:
        own = slice(self._starts[owner], self._starts[owner + 1])
        return zip(*[column[own] for column in self._columns])  # noqa: B905 - a keyword costs more than the slices


@dataclass(frozen=True)
class Layout:
    """Everything is numbered as nodes of the curriculum."""

    catalogue: Catalogue
    concept_count: int
    prerequisites: Lists
    """By the node that needs them: the prerequisite, its group, and whether that is inferred."""
    teachers: Lists
    """By concept: the resource, the fact's row in `Curriculum.teaches`, and its standing (2 if authored, else its
    confidence)."""
    taught: Lists
    """By resource: the concept, and whether that is inferred."""
    narrower: Lists
    """By concept: the narrower one, and whether that is inferred."""
    clips: dict[int, tuple[float, float]]
    """By row of `Curriculum.teaches`."""
    _syllabuses: dict[int, dict[int, int]] = field(default_factory=dict, init=False)

    @cached_property
    def parts(self) -> Lists:
        parts = self.catalogue.parts
        return self._between(parts.rows, parts.columns)

    @cached_property
    def wholes(self) -> Lists:
        wholes = self.catalogue.wholes
        return self._between(wholes.rows, wholes.columns)

    def _between(self, owners: Ints, others: Ints) -> Lists:
        count = self.concept_count
        return Lists(count + owners, count + len(self.catalogue), count + others.astype(np.int64))

    @cached_property
    def is_whole(self) -> Flags:
        return self._for_nodes(self.catalogue.parts.lengths > 0)

    @cached_property
    def is_practice(self) -> Flags:
        return self._for_nodes(self.catalogue.of_kinds(TASK_KINDS + CHECK_KINDS))

    @cached_property
    def has_groups(self) -> memoryview:
        """Of prerequisites."""
        return self.prerequisites.having(lambda _, group, __: group >= 0)

    @cached_property
    def has_guesses(self) -> memoryview:
        """Among its prerequisites."""
        return self.prerequisites.having(lambda _, __, inferred: inferred)

    @cached_property
    def needs_sifting(self) -> memoryview:
        """For each concept, whether a teacher is inferred, an exercise or a whole, or has prerequisites."""
        special = self.is_practice | self.is_whole | np.asarray(self.prerequisites.filled)[: len(self.is_whole)]
        return self.teachers.having(lambda resource, _, strength: special[resource] | (strength < 2))

    @cached_property
    def is_timed(self) -> Flags:
        return self._for_nodes(self.catalogue.duration >= 0)

    @cached_property
    def seconds(self) -> Floats:
        """A resource of unknown length takes the median of its kind; a whole, the sum of its leaves."""
        catalogue = self.catalogue
        seconds, kinds, parts = catalogue.duration.astype(float), catalogue.kind_codes, catalogue.parts
        known, leaf = seconds >= 0, parts.lengths == 0
        usual = np.median(seconds[known & leaf]) if (known & leaf).any() else _USUAL_SECONDS
        for kind in np.unique(kinds[~known]):
            alike = known & (kinds == kind)
            seconds[~known & (kinds == kind)] = np.median(seconds[alike]) if alike.any() else usual
        totals = np.bincount(parts.rows, (seconds * leaf * catalogue.visible)[parts.columns], len(seconds))
        return self._for_nodes(np.where(known | leaf, seconds, totals))

    def syllabus_place(self, node: int) -> tuple[int, float, int]:
        """It sorts the lessons of one course in teaching order, and those of none by their positions."""
        if (course := self._outermost(node)) is not None:
            return course, self._syllabus(course).get(node, np.inf), node
        position = self.catalogue.position[node - self.concept_count] if node < len(self.is_whole) else np.nan
        return len(self.is_whole), np.inf if np.isnan(position) else position, node

    def after(self, lesson: int) -> Iterator[int]:
        """What follows it in its course."""
        syllabus = {} if (course := self._outermost(lesson)) is None else self._syllabus(course)
        return islice(syllabus, syllabus.get(lesson, len(syllabus)) + 1, None)

    def _outermost(self, node: int) -> int | None:
        wholes = self.wholes[node] if node < len(self.is_whole) else []
        return min(wholes, key=lambda whole: (len(self.wholes[whole]), whole), default=None)

    def _syllabus(self, course: int) -> dict[int, int]:
        if course not in self._syllabuses:
            leaves = syllabus_of(self.catalogue, course - self.concept_count)
            self._syllabuses[course] = {self.concept_count + leaf: place for place, leaf in enumerate(leaves)}
        return self._syllabuses[course]

    def concepts_of(self, resource: int) -> list[int]:
        """What its authors say that it teaches, or failing that what was inferred."""
        rows = list(self.taught.rows(resource))
        return [concept for concept, inferred in rows if not inferred] or [concept for concept, _ in rows]

    def _for_nodes(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.append(np.zeros(self.concept_count, values.dtype), values)


_CACHE: WeakKeyDictionary[Curriculum, dict[bool, Layout]] = WeakKeyDictionary()


def layout_of(curriculum: Curriculum, catalogue: Catalogue, inferred: bool) -> Layout:
    layouts = _CACHE.setdefault(curriculum, {})
    if inferred not in layouts:
        layouts[inferred] = _laid_out(curriculum, catalogue, inferred)
    return layouts[inferred]


def _laid_out(curriculum: Curriculum, catalogue: Catalogue, inferred: bool) -> Layout:
    teaches, before, broader = curriculum.teaches, curriculum.prerequisites, curriculum.broader
    taught = ~teaches.inferred | (inferred and _trusted_teaching(curriculum, catalogue))
    needed = ~before.inferred | (inferred and _trusted_prerequisites(curriculum, catalogue))
    rows, strength = np.arange(len(teaches), dtype=np.int32), np.where(teaches.inferred, teaches.confidence, 2)
    size, clips = curriculum.size, curriculum.clips
    timed = np.flatnonzero(clips[:, 1] > clips[:, 0]).tolist() if inferred and clips is not None else []
    return Layout(
        catalogue,
        len(curriculum.concepts),
        Lists(before.target, size, before.source, before.group, before.inferred, kept=needed),
        Lists(teaches.target, size, teaches.source, rows, strength, kept=taught),
        Lists(teaches.source, size, teaches.target, teaches.inferred, kept=taught),
        Lists(broader.source, size, broader.target, broader.inferred, kept=~broader.inferred | inferred),
        {} if clips is None else {row: (float(clips[row, 0]), float(clips[row, 1])) for row in timed},
    )


def _trusted_teaching(curriculum: Curriculum, catalogue: Catalogue) -> Flags:
    """Where authors have said what a resource or its parts teach, and what teaches a concept, a guess adds nothing."""
    teaches, count, parts = curriculum.teaches, len(curriculum.concepts), catalogue.parts
    authored = np.zeros(curriculum.size, bool)
    authored[teaches.source[~teaches.inferred]] = authored[teaches.target[~teaches.inferred]] = True
    authored[count + parts.rows[authored[count + parts.columns]]] = True
    return ~(authored[teaches.source] & authored[teaches.target])


def _trusted_prerequisites(curriculum: Curriculum, catalogue: Catalogue) -> Flags:
    """One wrong guess brings in all of its own prerequisites, so guesses count only where the tables are silent.

    Nor does one count that would send the learner through a whole course, for a name in the course's description.
    """
    teaches, before, count = curriculum.teaches, curriculum.prerequisites, len(curriculum.concepts)
    in_passing = teaches.inferred & (catalogue.parts.lengths > 0)[teaches.source - count]
    only_in_passing = np.zeros(curriculum.size, bool)
    only_in_passing[teaches.target[in_passing]] = True
    only_in_passing[teaches.target[~in_passing]] = False
    sequenced = np.zeros(0, np.int32) if curriculum.sequenced is None else curriculum.sequenced
    return ~np.isin(before.target, sequenced) & ~only_in_passing[before.source]
