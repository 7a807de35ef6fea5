"""What an explanation consists of."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Fact:
    """Something that a sentence states, in ids. docs/explanations.md lists the relations."""

    subject: str
    relation: str
    object: str | None = None
    count: int | None = None
    start: float | None = None
    """The second of the subject's recording at which it teaches the object."""
    page: int | None = None
    bar: int | None = None


@dataclass(frozen=True)
class Reason:
    text: str
    cause: str
    """The scorer that it comes from."""
    resource: str | None = None
    """The resource of the history that it cites."""
    group: str | None = None
    """The cause under which that scorer's Shapley value stands."""
    value: float = 0.0
    """That Shapley value."""
    facts: tuple[Fact, ...] = ()
    template: str = field(default="", repr=False, compare=False)
    slots: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The names and numbers that fill the template to give the text."""

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("text", "cause", "resource", "group", "value")}
        facts = [{name: part for name, part in vars(fact).items() if part is not None} for fact in self.facts]
        return plain | {"facts": facts}


@dataclass(frozen=True)
class Shapley:
    """`base` and all the `values` add up to the score."""

    base: float
    values: dict[str, float]
    """The largest first."""

    @staticmethod
    def of(base: float, values: dict[str, float]) -> "Shapley":
        return Shapley(float(base), {name: float(values[name]) for name in sorted(values, key=lambda n: -values[n])})

    @property
    def total(self) -> float:
        return self.base + sum(self.values.values())


@dataclass(frozen=True)
class Explanation:
    reasons: list[Reason]
    shapley: Shapley
    """By cause."""
    history_shapley: Shapley | None
    """By resource of the history, where one scorer is served alone."""
