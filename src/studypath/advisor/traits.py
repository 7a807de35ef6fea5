"""What each resource teaches, and its level, length and field, as one matrix of chances."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from studypath.advisor.moves import CONCEPT, FIELD, LENGTH, LEVEL, SHORT, Trait
from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum
from studypath.data.sparse import Sparse

LIKELY = 0.5
"""From this chance on, a resource is said to have a trait."""
_BESIDE_AUTHORED = 0.2
"""An inferred concept counts this much where an author has listed the resource's concepts and left it out."""
_FIELD_RELATIONS = ("in_field", "field", "subject", "has_subject", "category", "in_category", "discipline")
_MOST_LEVELS = 8

_Column = tuple[Trait, str, Ints, Floats | float]
"""A trait, its name, the resources that may have it, and their chances."""


@dataclass(frozen=True, eq=False)
class Traits:
    """The traits are numbered: the curriculum's concepts, and then `others`."""

    curriculum: Curriculum
    others: list[Trait]
    other_names: list[str]
    chances: Sparse
    """Resources by traits: the chance that someone who wants the resource would truly say yes to the trait."""
    short_seconds: float
    """The longest that a short resource takes."""
    seconds: Floats
    """The study time of each resource. Zero is unknown."""

    @staticmethod
    def of(catalogue: Catalogue, curriculum: Curriculum, offered: Flags, public: Flags) -> "Traits":
        """Only the `offered` resources have traits. A whole has the concepts and fields of its `public` parts."""
        parts = catalogue.parts.where(public[catalogue.parts.columns]).with_values(1)
        seconds = _study_times(catalogue, parts)
        timed = seconds[offered & (seconds > 0)]
        short = float(np.median(timed)) if len(timed) else 0.0
        fields = list(fields_of(catalogue))
        inherited = _joined(curriculum, catalogue, fields)
        own = [*_levels(catalogue, offered), *_lengths(seconds, offered, short)]
        matrix = (inherited + parts.times(inherited)).resized(len(catalogue), inherited.width + len(own))
        matrix += _matrix(own, len(catalogue), inherited.width)
        matrix = matrix.with_values(np.minimum(matrix.values, 1)).where(offered[matrix.rows])
        columns = [*fields, *own]
        return Traits(curriculum, [one[0] for one in columns], [one[1] for one in columns], matrix, short, seconds)

    def __getitem__(self, number: int) -> Trait:
        concepts = self.curriculum.concepts
        return Trait(CONCEPT, concepts[number]) if number < len(concepts) else self.others[number - len(concepts)]

    def name(self, number: int) -> str:
        names = self.curriculum.names
        return names[number] if number < len(names) else self.other_names[number - len(names)]

    def number(self, trait: Trait) -> int | None:
        return self.curriculum.index.get(trait.value) if trait.facet == CONCEPT else self._other_numbers.get(trait)

    def of_facets(self, facets: tuple[str, ...]) -> Flags:
        concepts = np.full(len(self.curriculum.concepts), CONCEPT in facets)
        return np.append(concepts, np.array([trait.facet in facets for trait in self.others], bool))

    def holders(self, trait: int) -> tuple[Ints, Floats]:
        """The resources that may have a trait, and their chances."""
        entries = slice(*self._holders.starts[trait : trait + 2])
        return self._holders.columns[entries], self._holders.values[entries]

    def narrower(self, trait: int) -> Ints:
        broader = self.curriculum.broader
        return broader.target[broader.source == trait]

    def moments(self, belief: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of each trait's chance, under a belief that adds up to one."""
        weights = belief.astype(np.float32)
        mean, square = (matrix @ weights for matrix in self._powers)
        return mean, square - mean**2

    def shares(self, weights: Floats | Flags) -> Floats:
        """For each trait, the share of the weight that lies with resources that are likely to have it."""
        return self._likely @ weights.astype(np.float32) / max(weights.sum(), 1e-30)

    @cached_property
    def taught(self) -> Sparse:
        """Resources by concepts: a one where the resource is likely to teach the concept."""
        chances, count = self.chances, len(self.curriculum.concepts)
        likely = chances.where((chances.values >= LIKELY) & (chances.columns < count))
        return likely.with_values(1).resized(len(chances), count)

    @cached_property
    def teachers(self) -> Sparse:
        return self.taught.transposed()

    @cached_property
    def breadth(self) -> Floats:
        """How many resources teach each concept."""
        return self.taught.column_sums()

    @cached_property
    def broadest(self) -> Floats:
        """For each resource, the breadth of its commonest concept."""
        broadest = np.ones(len(self.taught), np.float32)
        np.maximum.at(broadest, self.taught.rows, self.breadth[self.taught.columns])
        return broadest

    @cached_property
    def _holders(self) -> Sparse:
        return self.chances.transposed()

    @cached_property
    def _powers(self) -> tuple[Any, Any]:
        return self._holders.scipy(), self._holders.with_values(self._holders.values**2).scipy()

    @cached_property
    def _likely(self) -> Any:
        return self._holders.where(self._holders.values >= LIKELY).with_values(1).scipy()

    @cached_property
    def _other_numbers(self) -> dict[Trait, int]:
        return {trait: number for number, trait in enumerate(self.others, len(self.curriculum.concepts))}


def _joined(curriculum: Curriculum, catalogue: Catalogue, fields: list[_Column]) -> Sparse:
    """Resources by concepts and then fields."""
    ties, count = curriculum.teaches, len(curriculum.concepts)
    resource = ties.source - count
    listed = np.bincount(resource[~ties.inferred], minlength=len(catalogue)) > 0
    chance = ties.confidence * np.where(ties.inferred & listed[resource], _BESIDE_AUTHORED, 1)
    concepts = Sparse.from_entries(resource, ties.target, chance, (len(catalogue), count + len(fields)))
    return concepts + _matrix(fields, len(catalogue), count)


def _matrix(columns: list[_Column], height: int, first: int) -> Sparse:
    rows = [resources for *_, resources, _ in columns]
    values = [np.broadcast_to(chances, len(resources)) for *_, resources, chances in columns]
    numbers = np.arange(first, first + len(columns)).repeat([len(resources) for resources in rows])
    shape = height, first + len(columns)
    return Sparse.from_entries(np.concatenate([[], *rows]), numbers, np.concatenate([[], *values]), shape)


def fields_of(catalogue: Catalogue) -> Iterator[_Column]:
    """A field is a tag, or the target of a link such as `in_field`."""
    graph = catalogue.graph
    linked = catalogue.node_matrix().times(graph.matrix(*_FIELD_RELATIONS))
    named = [(resource, tag) for resource, tags in enumerate(catalogue.tags) for tag in tags]
    named += zip(linked.rows.tolist(), map(graph.label, linked.columns.tolist()), strict=True)
    fields: dict[str, tuple[str, list[int]]] = {}
    for resource, name in named:
        fields.setdefault(name.casefold().replace("-", " ").replace("_", " "), (name, []))[1].append(resource)
    for value, (name, resources) in fields.items():
        yield Trait(FIELD, value), name, np.array(resources), 1.0


def _levels(catalogue: Catalogue, offered: Flags) -> Iterator[_Column]:
    codes = catalogue.level_codes
    for code, _ in Counter(codes[offered & (codes > 0)].tolist()).most_common(_MOST_LEVELS):
        name = catalogue.levels[int(np.argmax(codes == code))] or ""
        yield Trait(LEVEL, name.casefold()), name, *_with_unknown(codes == code, codes > 0, offered)


def _lengths(seconds: Floats, offered: Flags, short: float) -> Iterator[_Column]:
    if short:
        yield Trait(LENGTH, SHORT), SHORT, *_with_unknown(seconds <= short, seconds > 0, offered)


def _with_unknown(has: Flags, known: Flags, offered: Flags) -> tuple[Ints, Floats]:
    """A resource of which nothing is known has the trait as often as the others do."""
    chances = np.where(known, has, has[known & offered].mean()) * offered
    return np.flatnonzero(chances), chances[chances > 0]


def _study_times(catalogue: Catalogue, parts: Sparse) -> Floats:
    """A whole with no duration of its own takes as long as its smallest parts together. Zero is unknown."""
    own = np.nan_to_num(catalogue.duration)
    smallest = own * (catalogue.parts.lengths == 0)
    return np.where(own > 0, own, np.bincount(parts.rows, smallest[parts.columns], len(catalogue)))
