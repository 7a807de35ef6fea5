"""What `path` returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studypath.data.collector import collector_paused

if TYPE_CHECKING:
    from studypath.paths.schedule import Schedule


@dataclass
class Material:
    """A resource, or a clip of one."""

    resource: str
    title: str
    kind: str
    url: str | None
    seconds: float
    """The study time that it adds: what is left of a started resource, and 0 for one that is already counted."""
    estimated: bool
    """The catalogue gives no duration."""
    start: float | None
    end: float | None
    """With `start`, the seconds of the recording between which a clip lies."""


@dataclass
class Alternative(Material):
    concepts: list[str]
    """Those of the step's concepts that it teaches."""


@dataclass
class Step(Material):
    concepts: list[str]
    """In the order in which to learn them."""
    reason: str
    revisit: bool
    """An earlier step opened this resource, and counted its time."""
    _alternatives: Callable[[], list[Alternative]] = field(repr=False, compare=False)
    bar: int | None = None
    """In a piece of music, the first bar that shows one of the concepts."""

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Those that teach the most of the step first, and then the shortest. They are found when first read."""
        return self._alternatives()

    def to_dict(self) -> dict[str, Any]:
        own = {one.name: getattr(self, one.name) for one in fields(self) if one.compare}
        return own | {"alternatives": [vars(alternative).copy() for alternative in self.alternatives]}


@dataclass
class LearningPath:
    goals: list[str]
    """The concepts or resources that the goal was taken to mean."""
    exact: bool
    """The goal was an id or a name, rather than free text."""
    nearest: list[str]
    """What else it may have meant."""
    learner: str | None
    steps: list[Step]
    gaps: list[str]
    """Needed concepts that nothing teaches, each after its prerequisites."""
    known: list[str]
    """What the goal needs and the learner has mastered or taken."""
    withheld: int
    """The number of prerequisites that are not open to this learner, and so are not named."""
    links: list[tuple[str, str]]
    """From what comes first to what follows, among the steps' concepts and resources, the gaps and what is known."""
    names: dict[str, str]
    """For the ids in the goals, nearest matches, steps' concepts, gaps and what is known."""
    _practice: Callable[[], list[list[Material]]] = field(repr=False, compare=False)

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    @property
    def title(self) -> str:
        return f"Path to {self.named(self.goals)}"

    def named(self, ids: list[str]) -> str:
        return ", ".join(self.names[id] for id in ids)

    def schedule(self, hours_per_week: float, start: date | str | None = None) -> Schedule:
        """The steps as weekly modules, from `start` or today."""
        from studypath.paths.schedule import scheduled

        return scheduled(self, self._practice(), hours_per_week, start)

    def to_markdown(self) -> str:
        from studypath.paths.markdown import path_as_markdown

        return path_as_markdown(self)

    def to_svg(self) -> str:
        from studypath.paths.picture import as_svg

        return as_svg(self)

    def save(self, file: str | Path) -> None:
        """As Markdown (.md) or a picture (.svg). A calendar (.ics) is saved from `schedule`."""
        from studypath.paths.export import save

        save(Path(file), {".md": self.to_markdown, ".svg": self.to_svg})

    @collector_paused()
    def to_dict(self) -> dict[str, Any]:
        own = {one.name: getattr(self, one.name) for one in fields(self) if one.compare}
        steps, links = [step.to_dict() for step in self.steps], list(map(list, self.links))
        return own | {"steps": steps, "links": links, "seconds": self.seconds}
