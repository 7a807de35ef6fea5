"""A recording of music as the content of a resource."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.data.segments import SOUND, Content, Segment
from studypath.errors import StudypathError, missing_extra
from studypath.media import PARTLY_DAMAGED, read_recording
from studypath.music.chromagram import CHROMAGRAM, packed
from studypath.music.findings import (
    COMPOSED_BY,
    FINDINGS,
    IN_KEY,
    KEY,
    PERFORMED_BY,
    PERSON,
    WORDS_BY,
    Finding,
    tempo_finding,
)
from studypath.music.lyrics.content import with_lyrics
from studypath.music.lyrics.text import parse_lyrics
from studypath.music.recordings import SOUND_TRAIT
from studypath.music.styles import IN_STYLE, STYLE
from studypath.progress import Progress, silent

if TYPE_CHECKING:
    from studypath.music.recordings.analysis import Sound
    from studypath.music.recordings.listening import Heard

_TAGS = {
    "composer": (COMPOSED_BY, PERSON),
    "lyricist": (WORDS_BY, PERSON),
    "artist": (PERFORMED_BY, PERSON),
    "genre": (IN_STYLE, STYLE),
}
_PLACEHOLDER = re.compile(r"(unknown|various)( \w+)?|other|none|untitled|(audio ?)?track ?\d*|\W*", re.IGNORECASE)
_SLIDES_OF_A_DECK = 3


def read_music(path: Path, thumbnails: Path, progress: Progress = silent) -> Content | None:
    """None for a recording that is not music. A deck of slides that is shown to music gives its slides."""
    try:
        from studypath.music.recordings.listening import listen
    except ImportError as error:
        raise missing_extra("music", "Reading recordings of music") from error
    if not (heard := listen(path, progress)):
        return None
    music = _content(heard)
    # A performance may show no text, and the media extra may be missing.
    with suppress(StudypathError):
        if heard.has_picture:
            shown = read_recording(path, thumbnails, [], None, progress)
            if len({segment.page for segment in shown.segments if segment.text}) >= _SLIDES_OF_A_DECK:
                return replace(shown, notes=[*shown.notes, "The recording has music, but no recognisable speech."])
            return replace(music, segments=music.segments + shown.segments, title=music.title or shown.title)
    return music


def _content(heard: "Heard") -> Content:
    from studypath.music.recordings.analysis import measure

    sound = measure(heard.frames)
    tags = {name: value for name, value in heard.tags.items() if not _PLACEHOLDER.fullmatch(value)}
    traits = {
        SOUND_TRAIT: sound.to_dict(),
        CHROMAGRAM: packed(heard.frames.chroma * heard.frames.sounding[:, None]),
        FINDINGS: [list(finding) for finding in _findings(sound, tags)],
    }
    notes = ["It was read as music.", *sound.doubts, *[PARTLY_DAMAGED] * heard.damaged]
    content = Content([Segment(SOUND, _summary(sound, tags))], tags.get("title"), sound.seconds, notes, traits)
    sung = next((value for name, value in tags.items() if name.startswith(("lyrics", "unsyncedlyrics"))), "")
    return with_lyrics(content, parse_lyrics(sung).stanzas)


def _findings(sound: "Sound", tags: Mapping[str, str]) -> Iterator[Finding]:
    for tag, (relation, kind) in _TAGS.items():
        for name in filter(None, map(str.strip, tags.get(tag, "").split(";"))):
            yield Finding(relation, kind, name, 1.0, SOUND, f"The file's {tag} tag is {name}.")
    yield Finding(IN_KEY, KEY, sound.key["name"], sound.key["confidence"], SOUND, "Estimated from the chroma.")
    bpm = sound.tempo["bpm"]
    # The beat may be heard at half or double this tempo.
    confidence = round(0.8 * sound.tempo["confidence"], 2)
    yield tempo_finding(bpm, confidence, SOUND, f"Estimated at {bpm:.0f} beats a minute.")


def _summary(sound: "Sound", tags: Mapping[str, str]) -> str:
    """Uncertain estimates are left out, so that no search finds a recording by them."""
    from studypath.music.recordings.tempo import SURE

    parts = (
        tags.get("title", "A recording of music"),
        "composer" in tags and f"by {tags['composer']}",
        "artist" in tags and f"performed by {tags['artist']}",
        tags.get("genre"),
        sound.key["confidence"] >= SURE and f"in {sound.key['name']}",
        sound.tempo["confidence"] >= SURE and f"at about {sound.tempo['bpm']:.0f} beats a minute",
        f"with a {sound.timbre['colour']} sound",
    )
    return f"{', '.join(part for part in parts if isinstance(part, str))}."
