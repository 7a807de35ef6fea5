"""The part of a resource's text that may reach learners: no speaker notes, and no answers to its questions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from studypath.data.records import Resource
from studypath.data.segments import SCREEN, TEXT, TITLE, Segment

_TESTS = frozenset({"quiz", "test", "exam", "assessment"})
_TASK = re.compile(
    r"\b(?:quiz|exam|midterm|exercise|problem.?set|assignment|homework|hw|worksheet)s?(?![a-z])|作业|测验|[试习]题|练习",
    re.I,
)
_KEY = re.compile(r"\b(?:answer|solution|key)s?\b|答案|解答", re.I)
_ANSWER = r"(?:(?:correct|model)\s+)?answers?(?:\s+key)?|(?:参考|正确|标准)?答案"
_SOLUTION = rf"{_ANSWER}|(?:worked\s+)?solutions?|解答|解析|答|解"


class _Marks(NamedTuple):
    heading: re.Pattern[str]
    label: re.Pattern[str]


def _marks(words: str) -> _Marks:
    heading = rf"[\W\d]*(?:{words})(?:\s+(?:to|for)\s.*|[\W\d]*|\s*[:：].*)"
    label = rf"(?:^|(?<=[.!?。！？(（【]))[ \t]*(?:{words})[ \t\d]*(?:[:：】]|$)"
    return _Marks(re.compile(heading, re.I), re.compile(label, re.I | re.M))


_IN_LESSONS, _IN_TASKS = _marks(_ANSWER), _marks(_SOLUTION)


def _marks_of(resource: Resource) -> _Marks:
    """In a lesson, "Solution" heads a worked example."""
    task = resource.kind in _TESTS or _TASK.search(f"{resource.kind} {resource.title}")
    return _IN_TASKS if task else _IN_LESSONS


def is_deck(resource: Resource) -> bool:
    """The modality `text` is then its speaker notes."""
    return (resource.file or "").lower().endswith((".pptx", ".ppsx"))


def readable(resource: Resource, segments: Sequence[Segment]) -> Iterator[Segment]:
    """Nothing of a quiz or answer key. Of others, all but speaker notes and what "Answers" or "Answer:" leads."""
    title = resource.title or ""
    if resource.kind in _TESTS or (_TASK.search(title) and _KEY.search(title)) or _IN_LESSONS.heading.fullmatch(title):
        return
    deck = is_deck(resource) or any(segment.modality == SCREEN for segment in segments)
    marks = _marks_of(resource)
    answering, page = False, None
    for segment in segments:
        if segment.modality == TITLE:
            answering = bool(marks.heading.fullmatch(segment.text))
        elif deck and segment.page != page:
            answering = False
        page = segment.page
        if answering or (deck and segment.modality == TEXT):
            continue
        label = marks.label.search(segment.text)
        yield segment._replace(text=segment.text[: label.start()]) if label else segment
        # A label that stands alone heads what follows. Speech has no headings to end that.
        answering = bool(label) and segment.start is None and bool(marks.label.fullmatch(segment.text.strip()))


def public_description(resource: Resource) -> str:
    text = resource.description or ""
    label = _marks_of(resource).label.search(text)
    return text[: label.start()] if label else text
