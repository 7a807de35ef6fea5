"""What a comparison of two courses gives."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Named:
    id: str
    name: str


@dataclass(frozen=True)
class Counterparts:
    ours: Named
    theirs: Named
    likeness: float
    """Of the two names, from 0 to 1."""
    by: str
    """`name`, or `place` where the names differ but the two are linked to the same concepts."""


@dataclass(frozen=True)
class CourseMatch:
    ours: Named
    theirs: Named
    similarity: float
    """1 less the distance as a share of the cost of deleting one graph and inserting the other."""
    distance: float
    """The cost of the edits listed here. The least possible may be smaller, and never greater."""
    pairs: list[Counterparts]
    only_ours: list[Named]
    only_theirs: list[Named]
    left_out: int
    """How many of the two courses' least taught concepts were past the limit, and not compared."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
