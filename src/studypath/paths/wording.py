"""The phrases that the terminal and every export share."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from studypath.data.segments import clock
from studypath.paths.results import LearningPath, Material, Step
from studypath.paths.schedule import Module

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_NAMED_AS_KNOWN = 12


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text).strip()


def duration(seconds: float) -> str:
    hours, minutes = divmod(max(round(seconds / 60), seconds > 0), 60)
    return f"{hours:,} h {minutes} min" if hours and minutes else f"{hours:,} h" if hours else f"{minutes} min"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def extent(material: Material) -> str:
    """Such as "12 min" or "clip 3:10–9:00, 6 min"."""
    if isinstance(material, Step) and material.revisit:
        return "continued"
    if not material.seconds:
        return "no further time"
    time = f"{'about ' * material.estimated}{duration(material.seconds)}"
    if isinstance(material, Step) and material.bar:
        return f"{time}, see bar {material.bar}"
    if material.start is None or material.end is None:
        return time
    return f"clip {clock(material.start)}–{clock(material.end)}, {time}"


def address(material: Material) -> str | None:
    """Only a web address is ever a link. A clip's is a media fragment."""
    if not material.url or not material.url.lower().startswith(("http://", "https://")):
        return None
    url = quote(material.url, safe="%/:?#@!$&*+,;=~", errors="replace")
    times = ",".join(f"{second:g}" for second in (material.start, material.end) if second is not None)
    return url if material.start is None or "#" in url else f"{url}#t={times}"


def summary(path: LearningPath) -> str:
    if path.steps:
        about = "about " * any(step.estimated for step in path.steps)
        return f"{counted(len(path.steps), 'step')}, {about}{duration(path.seconds)}."
    return "Nothing here teaches what is left." if path.gaps or path.withheld else "Nothing is left to study."


def dates(module: Module) -> str:
    return f"{module.start} to {module.end}, {duration(module.hours * 3600)}"


def notes(path: LearningPath) -> Iterator[str]:
    if path.gaps:
        yield f"Gaps, which nothing here teaches: {path.named(path.gaps)}."
    if path.withheld:
        yield f"Not open to you yet: {counted(path.withheld, 'prerequisite')}."
    if path.known:
        more = len(path.known) - _NAMED_AS_KNOWN
        yield f"Already known: {path.named(path.known[-_NAMED_AS_KNOWN:])}{f' and {more:,} more' * (more > 0)}."
    if path.nearest:
        yield f"Other matches: {', '.join(f'{path.names[id]} ({id})' for id in path.nearest)}."
