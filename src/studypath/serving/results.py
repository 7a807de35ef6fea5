"""What `recommend` and `similar` return."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from studypath.explanations.results import Explanation, Reason, Shapley

if TYPE_CHECKING:
    from studypath.explanations.polish import Polisher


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
    _explain: Callable[[], Explanation] = field(repr=False, compare=False)

    @cached_property
    def _explanation(self) -> Explanation:
        return self._explain()

    @property
    def reasons(self) -> list[Reason]:
        """The strongest first. They are worked out when first read."""
        return self._explanation.reasons

    @property
    def shapley(self) -> Shapley:
        """What each cause gave to the score."""
        return self._explanation.shapley

    @property
    def history_shapley(self) -> Shapley | None:
        """What each of the history's main resources gave to the score, where one scorer is served alone."""
        return self._explanation.history_shapley

    def _polished(self, polisher: "Polisher") -> Explanation:
        return replace(self._explanation, reasons=[polisher.polished(reason) for reason in self.reasons])

    def to_dict(self) -> dict[str, Any]:
        entry = {"resource": self.resource, "title": self.title, "kind": self.kind, "url": self.url}
        return entry | {
            "score": self.score,
            "reasons": [reason.to_dict() for reason in self.reasons],
            "shapley": asdict(self.shapley),
            "history_shapley": self.history_shapley and asdict(self.history_shapley),
        }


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

    def polished(self, polisher: "Polisher") -> "Recommendations":
        """The same page, with its reasons reworded by a language model wherever that changes no fact."""
        items = (replace(item, _explain=partial(item._polished, polisher)) for item in self)
        return Recommendations(items, self.cold, self.fallback, self.unknown, self._cursor, self._unfinished)

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": [item.to_dict() for item in self],
            "continue": [asdict(entry) for entry in self.to_continue],
            "cold": self.cold,
            "fallback": self.fallback,
            "unknown": self.unknown,
            "cursor": self.cursor,
        }
