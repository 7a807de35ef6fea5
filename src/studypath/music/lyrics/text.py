"""Lyrics as plain text or LRC."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from studypath.data.segments import UnreadableLecture
from studypath.music.lyrics import HEADING
from studypath.music.lyrics.stanzas import Line, Stanza

_TIME = re.compile(r"\[(?:(\d{1,2}):(?=\d+:\d+[.,]))?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,3}))?\]")
_WORD_TIME = re.compile(r"<\d+:\d+(?:[.:]\d+)?>")
_TAG = re.compile(r"\[(ti|ar|al|au|by|lr|re|ve|la|id|tool|length|offset|hash|sign|total|#)\s*:(.*)\]", re.IGNORECASE)
_CREDIT = re.compile(r"(\w+(?: by)?)\s*[:：]\s*(.+)")
_CREDITS = {
    **dict.fromkeys(("title", "titel", "歌名"), "ti"),
    **dict.fromkeys(("artist", "singer", "演唱", "歌手"), "ar"),
    **dict.fromkeys(("words", "lyrics", "words by", "lyrics by", "lyricist", "text", "作词", "词"), "lr"),
    **dict.fromkeys(("music", "music by", "composer", "musik", "melodie", "作曲", "曲"), "composer"),
    **dict.fromkeys(("编曲", "制作人", "arranger"), "by"),
}
MAX_LINES, MAX_CHARS = 5000, 500_000
_LONGEST_LINE_SECONDS = 12
_PAUSE = 1.8
"""A line that lasts this many times the usual ends its stanza."""


class Sheet(NamedTuple):
    stanzas: list[Stanza]
    tags: dict[str, str]
    """By their names in LRC, such as `ti`, and `composer`."""


def parse_lyrics(text: str) -> Sheet:
    tags: dict[str, str] = {}
    timed, plain = [], []
    for row in map(str.strip, text.splitlines()):
        words = " ".join(_WORD_TIME.sub("", _TIME.sub("", row)).split())
        if tag := _TAG.fullmatch(row):
            tags[tag[1].lower()] = tag[2].strip()
        elif (credit := _CREDIT.fullmatch(words)) and credit[1].lower() in _CREDITS:
            tags[_CREDITS[credit[1].lower()]] = credit[2]
        else:
            timed += [Line(words, _seconds(*time)) for time in _TIME.findall(row)]
            plain.append(Line(words))
        _check_size(max(len(timed), len(plain)))
    stanzas = _stanzas(_in_time(timed, tags.get("offset", "")) if timed else plain)
    # Times and headings repeat lines, so a short file can hold a long song.
    _check_size(sum(len(stanza.lines) for stanza in stanzas))
    _check_size(chars=sum(len(line.text) for stanza in stanzas for line in stanza.lines))
    if not timed and len(stanzas) > 1 and len(stanzas[0].lines) == 1 and not stanzas[0].role and "ti" not in tags:
        tags["ti"] = stanzas.pop(0).lines[0].text
    return Sheet(stanzas, {name: value for name, value in tags.items() if value})


def _check_size(lines: int = 0, chars: int = 0) -> None:
    if lines > MAX_LINES or chars > MAX_CHARS:
        limit = f"{MAX_LINES:,} lines or {MAX_CHARS:,} characters"
        raise UnreadableLecture(f"The lyrics are over the limit of {limit}. Give each song a file.")


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")


def _in_time(lines: Sequence[Line], offset: str) -> list[Line]:
    """Each line lasts until the next, and a blank one stands for a long pause. A positive offset makes them sooner."""
    shift = int(offset) / 1000 if re.fullmatch(r"[+-]?\d{1,7}", offset) else 0
    timed = sorted(((max((line.start or 0) - shift, 0), line.text) for line in lines), key=lambda pair: pair[0])
    starts = sorted({start for start, _ in timed})
    gaps = {start: later - start for start, later in pairwise(starts)}
    usual = median([gaps[start] for start, text in timed if text and start in gaps] or [_LONGEST_LINE_SECONDS])
    ordered = []
    for start, text in timed:
        gap = gaps.get(start, usual)
        ordered.append(Line(text, round(start, 2), round(start + min(gap, _LONGEST_LINE_SECONDS), 2)))
        ordered += [Line("")] * (gap > _PAUSE * usual)
    return ordered


def _stanzas(lines: Sequence[Line]) -> list[Stanza]:
    """A heading with no lines under it stands for the last stanza of its role."""
    stanzas = [Stanza([])]
    for at, line in enumerate(lines):
        if heading := HEADING.fullmatch(line.text):
            earlier = [one for one in stanzas if one.role == heading.lastgroup == "chorus" and one.lines]
            stanzas.append(Stanza([], heading.lastgroup))
            following = lines[at + 1].text if at + 1 < len(lines) else ""
            if earlier and line.start is None and (not following or HEADING.fullmatch(following)):
                stanzas[-1:] = [earlier[-1], Stanza([])]
        elif any(map(str.isalpha, line.text)):
            stanzas[-1].lines.append(line)
        elif stanzas[-1].lines:
            stanzas.append(Stanza([]))
    return [stanza for stanza in stanzas if stanza.lines]
