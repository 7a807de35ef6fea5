"""A schedule as an iCalendar (RFC 5545), and any export as a file."""

import json
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from studypath.data.output import replacing
from studypath.errors import StudypathError
from studypath.paths.results import Material
from studypath.paths.schedule import Module, Schedule
from studypath.paths.wording import address, duration, extent, one_line

_OBJECTIVES_IN_SUMMARY = 3


def save(file: Path, formats: dict[str, Callable[[], str]]) -> None:
    suffix = file.suffix.lower()
    if suffix not in formats:
        calendar = "A calendar needs the hours per week: give --hours, or save the path's schedule."
        raise StudypathError(calendar if suffix == ".ics" else f"{file} must end in .md, .ics or .svg.")
    content = formats[suffix]().encode()
    with replacing(file) as draft:
        draft.write_bytes(content)


def as_ical(schedule: Schedule) -> str:
    """An all-day event for each module. Its UID depends on the learner, goal and module, so a new plan replaces it."""
    from icalendar import Calendar, Event

    path = schedule.path
    if not schedule.modules:
        raise StudypathError("The path has no steps, so there is nothing to put in a calendar.")
    calendar = Calendar({"version": "2.0", "prodid": "-//studypath//Learning path//EN"})
    calendar.add("x-wr-calname", one_line(path.title))
    for module in schedule.modules:
        objectives = module.objectives[:_OBJECTIVES_IN_SUMMARY] + ["…"] * (
            len(module.objectives) > _OBJECTIVES_IN_SUMMARY
        )
        identity = json.dumps(["studypath", path.learner, path.goals, module.number])
        event = Event()
        event.add("uid", str(uuid.uuid5(uuid.NAMESPACE_URL, identity)))
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", module.start)
        event.add("dtend", module.end + timedelta(1))
        event.add(
            "summary", one_line(f"Module {module.number} ({duration(module.hours * 3600)}): {', '.join(objectives)}")
        )
        event.add("description", "\n".join(map(one_line, [path.title, *_agenda(module)])))
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return calendar.to_ical().decode()


def _agenda(module: Module) -> Iterator[str]:
    def line(label: str, material: Material) -> str:
        return f"{label}: {material.title} ({extent(material)}) {address(material) or ''}"

    yield f"Objectives: {', '.join(module.objectives)}"
    yield from (line("Study", step) for step in module.steps)
    yield from (line("Practice", task) for task in module.practice)
    if module.check:
        yield line("Check", module.check)
