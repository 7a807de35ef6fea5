"""Lyrics, from scores, text and LRC."""

import re
from functools import lru_cache
from pathlib import Path

LYRICS_TRAIT = "lyrics"
"""The trait that holds a file's `Lyrics`."""

HEADING = re.compile(
    r"[\[(【（]?\s*(?:(?P<chorus>chorus|refrain|hook|kehrreim|副歌)|(?P<verse>verse|strophe|主歌)"
    r"|(?P<bridge>bridge|pre-?chorus|桥段|导歌)|(?P<other>intro|outro|coda|interlude|前奏|间奏|尾声))"
    r"\s*(?:\d+|[一二三四五])?\s*(?:[x×]\d)?\s*(?:[:：][^\])】）]*[\])】）]|[\])】）]?\s*[:：]?)",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(.*[ ._(-])?(lyrics|liedtexte?|songtexte?)\)?|.*歌词", re.IGNORECASE)
_MUSIC_SUFFIXES = (".musicxml", ".mxl", ".mei", ".mid", ".mp3", ".ogg", ".flac", ".wav", ".m4a")
_LARGEST_BYTES = 20_000
_LONGEST_LINE = 70
_NOT_VERSE = re.compile(r"^\s*[-*•#]|\d\d|[=<>|{}]|://")


def is_lyrics(path: Path) -> bool:
    """LRC is. So is a text that is named as lyrics, or is set in verse and has a chorus or music of its name."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() == ".lrc"
    try:
        if (status := path.stat()).st_size > _LARGEST_BYTES:
            return False
        if _NAMED.fullmatch(path.stem) or _NAMED.fullmatch(path.absolute().parent.name):
            return True
        lines = _lines(path.absolute(), status.st_ctime_ns, status.st_size)
    except OSError:
        return False
    sung = [line for line in lines if line]
    if len(sung) < 4 or any(len(line) > _LONGEST_LINE or _NOT_VERSE.search(line) for line in sung):
        return False
    if any((heading := HEADING.fullmatch(line)) and heading.lastgroup in ("chorus", "verse") for line in sung):
        return True
    # A transcript lies beside its recording too, but in sentences.
    in_verse = 4 * sum(line.endswith((".", "。", "?", "？")) for line in sung) <= 2 * len(sung) and "" in lines
    return in_verse and any(path.with_suffix(suffix).exists() for suffix in _MUSIC_SUFFIXES)


@lru_cache(maxsize=4096)
def _lines(path: Path, *stamp: int) -> list[str]:
    """An ingest asks for a file's form many times."""
    from studypath.errors import StudypathError
    from studypath.readers.lecture_files import read_text

    try:
        return [line.strip() for line in read_text(path, None)[0].strip().splitlines()]
    except StudypathError:
        return []
