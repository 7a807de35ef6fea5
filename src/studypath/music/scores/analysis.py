"""All that is found in a score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from studypath.data.segments import UnreadableLecture
from studypath.music.keys import Key
from studypath.music.scores import parse_score
from studypath.music.scores.difficulty import difficulty_of
from studypath.music.scores.instruments import VOICE, instruments_of
from studypath.music.scores.lines import top_lines
from studypath.music.scores.notation import REPEAT_END, REPEAT_START, Note, Score
from studypath.music.scores.pitches import chords_of, intervals_of, key_of, pitch_name, shapes
from studypath.music.scores.repeats import repeats_of
from studypath.music.scores.rhythm import note_values, rhythms

ANALYSIS = "analysis"
"""The trait that holds it."""

_SURE_OF_KEY = 0.8
_MOST_CHORDS = 12


@dataclass(frozen=True)
class Analysis:
    """Its fields are JSON values. Counts come with the commonest first, and bars are numbered as printed."""

    title: str | None
    composer: str | None
    lyricist: str | None
    instruments: list[str]
    key: dict[str, Any]
    """`name`, `confidence`, and the written `signature` in sharps, if there is one."""
    metres: dict[str, int]
    """The first bar of each."""
    tempo: dict[str, Any]
    """`bpm` in quarter notes, whether it is `stated`, and the `marking` in words."""
    bars: int
    seconds: float
    """Without repeats."""
    range: list[str]
    tune_range: list[str]
    intervals: dict[str, int]
    """Between the notes of the main tune."""
    note_values: dict[str, int]
    chords: dict[str, int]
    repeats: list[dict[str, int | None]]
    features: dict[str, list[int]]
    """The bars that show each concept of the ontology."""
    difficulty: dict[str, Any]
    """`level`, `points`, and the main `causes`."""
    doubts: list[str]
    """A sentence for each estimate that is uncertain."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def analyse_file(path: str | PathLike[str]) -> Analysis:
    try:
        score = parse_score(Path(path))
    except UnreadableLecture as error:
        raise UnreadableLecture(f"{path}: {error}") from error
    return analyse(score, top_lines(score))


def analyse(score: Score, lines: Sequence[Sequence[Note]]) -> Analysis:
    heading, tune = score.heading, lines[0]
    key = key_of(score.notes, heading.signature)
    chords, repeats = chords_of(score), repeats_of(score, tune)
    marks = {mark: places for mark, places in score.marks.items() if mark not in (REPEAT_START, REPEAT_END)}
    signs = {"repeat-signs": score.marks.get(REPEAT_END, set())}
    places = rhythms(score, lines) | shapes(score, lines, chords, key) | marks | signs
    difficulty = difficulty_of(score, lines, key, places)
    named = Counter(f"{pitch_name(chord.root, key)} {chord.quality}" for chord in chords)
    metres: dict[str, int] = {}
    for bar in (bar for bar in score.bars if bar.metre):
        metres.setdefault(str(bar.metre), bar.number)
    return Analysis(
        heading.title,
        heading.composer,
        heading.lyricist,
        instruments_of([VOICE] * bool(score.syllables) + heading.parts),
        {"name": key.name, "confidence": key.confidence, "signature": heading.signature},
        metres,
        {"bpm": round(score.tempo), "stated": bool(score.tempi), "marking": heading.marking},
        len(score.bars),
        round(score.seconds(score.end), 1),
        _range(score.notes, key),
        _range(tune, key),
        dict(intervals_of(tune).most_common()),
        {} if score.played else dict(note_values(tune).most_common()),
        dict(named.most_common(_MOST_CHORDS)),
        [repeat._asdict() for repeat in repeats],
        {
            term: sorted({score.bars[place].number for place in found})
            for term, found in sorted(places.items())
            if found
        },
        {"level": difficulty.level, "points": difficulty.points, "causes": difficulty.causes},
        _doubts(score, key, difficulty.borderline),
    )


def _range(notes: Sequence[Note], key: Key) -> list[str]:
    def named(pitch: int) -> str:
        name = pitch_name(pitch, key)
        # B#3 sounds as C4.
        return f"{name}{(pitch - name.count('#') + name.count('b')) // 12 - 1}"

    return [named(extreme(note.pitch for note in notes)) for extreme in (min, max)]


def _doubts(score: Score, key: Key, borderline: bool) -> list[str]:
    doubts = {
        f"The key is uncertain: {key.name}, with confidence {key.confidence:.2f}.": key.confidence < _SURE_OF_KEY,
        f"No tempo is stated, so times and difficulty assume {score.tempo:.0f} crotchets a minute.": not score.tempi,
        "No metre is stated.": not any(bar.metre for bar in score.bars),
        "The notes keep to no grid, so the tempo and bars are uncertain and rhythms are not named.": score.played,
        "The difficulty is uncertain: it lies near the border of two levels.": borderline,
    }
    return [doubt for doubt, holds in doubts.items() if holds]
