"""The timed lines of a caption file, as they are written."""

import json
import math
import re
from typing import NamedTuple

from studypath.data.segments import UnreadableLecture

_TIME = r"(?:(\d{1,3}):)?(\d{1,3}):(\d{1,2})(?:[.,](\d{1,6}))?"
_TIMING = re.compile(rf"{_TIME}\s*(?:--?|[–—])>\s*{_TIME}(?:\s|$)")
_BAD_TIMING = re.compile(r"-?\d+:\S* ?-->|\d\d:\d\d:\d\d[.,]\d*[ -]*$")
_NOT_A_CUE = re.compile(r"(?:NOTE|WEBVTT)(?:\s|$)|(?:STYLE|REGION)$")


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def parse_cues(text: str, notes: list[str]) -> list[Cue]:
    """In order of time. Adds to `notes` what was passed over."""
    cues = _from_arrays(text) if text.lstrip().startswith("{") else _from_blocks(text, notes)
    # A player never shows a cue of no length, unless the file gives only starts.
    shown = [cue for cue in cues if cue.start != cue.end] or cues
    return sorted((cue._replace(end=max(cue.start, cue.end)) for cue in shown), key=lambda cue: cue.start)


def _from_arrays(text: str) -> list[Cue]:
    try:
        arrays = json.loads(text)
        rows = zip(arrays["start"], arrays["end"], arrays["text"], strict=True)
        cues = [Cue(float(start) / 1000, float(end) / 1000, (said or "").splitlines()) for start, end, said in rows]
    except json.JSONDecodeError as error:
        raise UnreadableLecture(f"The transcript is damaged: line {error.lineno} is not valid JSON.") from error
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise UnreadableLecture(
            "An Open edX transcript needs three lists of one length: start and end, in milliseconds, and text."
        ) from error
    if not all(0 <= time < math.inf for cue in cues for time in (cue.start, cue.end)):
        raise UnreadableLecture("The transcript is damaged: a time is negative or not a number.")
    return cues


def _from_blocks(text: str, notes: list[str]) -> list[Cue]:
    """SRT and WebVTT alike. Only a timing line starts a cue, since blank lines may be missing or doubled."""
    written = text.split("\n")
    lines = [line.strip(" \t\ufeff") for line in written]
    webvtt = text.lstrip().startswith("WEBVTT")
    cues: list[Cue] = []
    damaged: list[int] = []
    said: list[str] = []
    for number, line in enumerate(lines):
        # YouTube opens a cue with a line of one space.
        opens_block = not (lines if said else written)[number - 1]
        if timing := _TIMING.match(line):
            said = []
            cues.append(Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), said))
        elif _BAD_TIMING.match(line):
            said = []
            damaged.append(number + 1)
        elif webvtt and opens_block and _NOT_A_CUE.match(line):
            said = []
        elif line:
            before_timing = number + 1 < len(lines) and _TIMING.match(lines[number + 1])
            if not (line.isdigit() and (before_timing or (opens_block and said))) and not (
                webvtt and opens_block and before_timing
            ):
                said.append(line)
    if not cues and (damaged or not webvtt):
        raise UnreadableLecture("The file is not SRT or WebVTT: no line has times like 00:00:01,000 --> 00:00:04,000.")
    if damaged:
        notes.append(f"Captions with unreadable times were skipped: {len(damaged)}, the first at line {damaged[0]}.")
    return cues


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}"), 3)
