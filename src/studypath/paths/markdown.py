"""A path or schedule as CommonMark. Titles and names stay text."""

import re
from collections.abc import Iterator

from studypath.paths.results import LearningPath, Material, Step
from studypath.paths.schedule import Schedule
from studypath.paths.wording import address, counted, dates, extent, notes, one_line, summary

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]")


def path_as_markdown(path: LearningPath) -> str:
    return _page(path, summary(path), ["\n".join(_steps(path, path.steps, 1))])


def schedule_as_markdown(schedule: Schedule) -> str:
    path, first = schedule.path, 1
    blocks: list[str] = []
    for module in schedule.modules:
        blocks += (
            f"## Module {module.number}: {dates(module)}",
            f"**Objectives:** {_text(', '.join(module.objectives))}",
        )
        blocks.append("\n".join(_steps(path, module.steps, first)))
        if module.practice:
            blocks.append(f"**Practice:** {'; '.join(map(_material, module.practice))}")
        if module.check:
            blocks.append(f"**Check:** {_material(module.check)}")
        first += len(module.steps)
    weeks = counted(sum(module.weeks for module in schedule.modules), "week")
    return _page(path, f"{summary(path)} With practice, {weeks} at {schedule.hours_per_week:g} h a week.", blocks)


def _page(path: LearningPath, opening: str, blocks: list[str]) -> str:
    return "\n\n".join(filter(None, [f"# {_text(path.title)}", opening, *map(_text, notes(path)), *blocks])) + "\n"


def _steps(path: LearningPath, steps: list[Step], first: int) -> Iterator[str]:
    for number, step in enumerate(steps, first):
        indent = " " * len(f"{number}. ")
        yield f"{number}. Study {_material(step)}"
        if step.concepts:
            yield f"{indent}- Learn: {_text(path.named(step.concepts))}"
        yield f"{indent}- Why: {_text(step.reason)}"
        if step.alternatives:
            yield f"{indent}- Or: {'; '.join(map(_material, step.alternatives))}"


def _material(material: Material) -> str:
    title, url = _text(material.title), address(material)
    return f"{f'[{title}]({url})' if url else title} ({_text(material.kind)}, {extent(material)})"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
