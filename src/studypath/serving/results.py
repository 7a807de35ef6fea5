"""What `recommend` and `similar` return."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Reason:
    text: str
    cause: str
    """The scorer that it comes from."""
    resource: str | None = None
    """The resource of the history that it cites."""


@dataclass(frozen=True)
class Entry:
    resource: str
    title: str | None
    kind: str
    url: str | None


@dataclass(frozen=True)
class Unfinished(Entry):
    progress: float


@dataclass(frozen=True)
class Recommendation(Entry):
    score: float
    _explain: Callable[[], list[Reason]] = field(repr=False, compare=False)

    @cached_property
    def reasons(self) -> list[Reason]:
        """The strongest first. They are worked out when first read."""
        return self._explain()

    def to_dict(self) -> dict[str, Any]:
        entry = {"resource": self.resource, "title": self.title, "kind": self.kind, "url": self.url}
        return entry | {"score": self.score, "reasons": [asdict(reason) for reason in self.reasons]}


class Recommendations(list[Recommendation]):
    """One page of a list, best first."""

    def __init__(
        self,
        items: Iterable[Recommendation],
        cold: bool,
        fallback: str | None,
        unknown: list[str],
        cursor: Callable[[], str | None],
        unfinished: Callable[[], list[Unfinished]],
    ) -> None:
        super().__init__(items)
        self.cold = cold
        """There was no history to go on."""
        self.fallback = fallback
        """What stands in for a personal list and why, or None if the list is personal."""
        self.unknown = unknown
        """Ids in the request that the catalogue does not have."""
        self._cursor, self._unfinished = cursor, unfinished

    @cached_property
    def cursor(self) -> str | None:
        """Pass it back for the next page. None on the last page."""
        return self._cursor()

    @cached_property
    def to_continue(self) -> list[Unfinished]:
        """What the learner has started and not finished, the latest first."""
        return self._unfinished()

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": [item.to_dict() for item in self],
            "continue": [asdict(entry) for entry in self.to_continue],
            "cold": self.cold,
            "fallback": self.fallback,
            "unknown": self.unknown,
            "cursor": self.cursor,
        }
