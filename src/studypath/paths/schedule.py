"""A path as modules of whole weeks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from numbers import Real
from pathlib import Path
from typing import Any

from studypath.errors import StudypathError
from studypath.paths.layout import CHECK_KINDS, TASK_KINDS
from studypath.paths.results import LearningPath, Material, Step

_LEAST_HOURS, _HOURS_IN_A_WEEK = 0.1, 168
_TASKS_PER_STEP = 2


@dataclass(frozen=True)
class Module:
    number: int
    start: date
    weeks: int
    """More than one only where its first step is longer than a week's hours."""
    objectives: list[str]
    steps: list[Step]
    practice: list[Material]
    check: Material | None
    """A quiz, or failing that an exercise; it may be one of the steps. None if the catalogue has neither."""
    hours: float
    """Of the steps, the practice and the check."""

    @property
    def end(self) -> date:
        """The last day."""
        return self.start + timedelta(7 * self.weeks - 1)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "start": self.start.isoformat(),
            "end": self.end.isoformat(),
            "steps": [step.to_dict() for step in self.steps],
            "practice": [vars(task).copy() for task in self.practice],
            "check": self.check and {name: getattr(self.check, name) for name in Material.__annotations__},
        }


@dataclass(frozen=True)
class Schedule:
    path: LearningPath
    hours_per_week: float
    modules: list[Module]

    def to_markdown(self) -> str:
        from studypath.paths.markdown import schedule_as_markdown

        return schedule_as_markdown(self)

    def to_ical(self) -> str:
        from studypath.paths.export import as_ical

        return as_ical(self)

    def save(self, file: str | Path) -> None:
        """As Markdown (.md), a calendar (.ics) or the path's picture (.svg)."""
        from studypath.paths.export import save

        save(Path(file), {".md": self.to_markdown, ".ics": self.to_ical, ".svg": self.path.to_svg})

    def to_dict(self) -> dict[str, Any]:
        modules = [module.to_dict() for module in self.modules]
        return self.path.to_dict() | {"hours_per_week": self.hours_per_week, "modules": modules}


@dataclass
class _Draft:
    steps: list[Step] = field(default_factory=list)
    tasks: list[Material] = field(default_factory=list)
    quiz: Material | None = None
    """That of the latest step to have one."""
    studied: float = 0.0

    @property
    def seconds(self) -> float:
        return self.studied + (self.quiz.seconds if self.quiz else 0)


def scheduled(
    path: LearningPath, practice: list[list[Material]], hours_per_week: float, start: date | str | None
) -> Schedule:
    if not isinstance(hours_per_week, Real) or not _LEAST_HOURS <= float(hours_per_week) <= _HOURS_IN_A_WEEK:
        raise StudypathError(
            f"Hours per week must be from {_LEAST_HOURS} to {_HOURS_IN_A_WEEK}, not {hours_per_week!r}."
        )
    day, week = _as_date(start), 3600 * float(hours_per_week)
    modules = []
    for number, draft in enumerate(_drafts(path.steps, practice, week), 1):
        weeks = _weeks(draft.seconds, week)
        if 7 * weeks > (date.max - day).days:
            raise StudypathError(f"At {hours_per_week:g} hours a week, the schedule would end after the year 9999.")
        check = draft.quiz or _last(draft.steps, CHECK_KINDS) or _last([*draft.steps, *draft.tasks], TASK_KINDS)
        tasks = [task for task in draft.tasks if task is not check]
        hours = round(draft.seconds / 3600, 4)
        modules.append(Module(number, day, weeks, _objectives(path, draft.steps), draft.steps, tasks, check, hours))
        day += timedelta(7 * weeks)
    return Schedule(path, float(hours_per_week), modules)


def _drafts(steps: list[Step], practice: list[list[Material]], week: float) -> list[_Draft]:
    """A step joins the open module if that then needs no further week."""
    drafts: list[_Draft] = []
    for step, ready in zip(steps, practice, strict=True):
        tasks = [task for task in ready if task.kind not in CHECK_KINDS][:_TASKS_PER_STEP]
        quiz = next((task for task in ready if task.kind in CHECK_KINDS), None)
        added = step.seconds + sum(task.seconds for task in tasks)
        draft = drafts[-1] if drafts else None
        if draft is not None:
            joined = _Draft(quiz=quiz or draft.quiz, studied=draft.studied + added)
            draft = draft if _weeks(joined.seconds, week) <= _weeks(draft.seconds, week) else None
        if draft is None:
            drafts.append(draft := _Draft())
        draft.steps.append(step)
        draft.tasks += tasks
        draft.quiz, draft.studied = quiz or draft.quiz, draft.studied + added
    return drafts


def _last(materials: Sequence[Material], kinds: tuple[str, ...]) -> Material | None:
    return next((material for material in reversed(materials) if material.kind in kinds), None)


def _weeks(seconds: float, week: float) -> int:
    return max(math.ceil(seconds / week - 1e-9), 1)


def _objectives(path: LearningPath, steps: list[Step]) -> list[str]:
    """The concepts and skills, and the title of a step that has none."""
    return [name for step in steps for name in [path.names[id] for id in step.concepts] or [step.title]]


def _as_date(start: date | str | None) -> date:
    if isinstance(start, date):
        return start.date() if isinstance(start, datetime) else start
    try:
        return date.today() if start is None else date.fromisoformat(start)
    except (TypeError, ValueError):
        raise StudypathError(f"The start must be a date such as 2030-01-31, not {start!r}.") from None
