"""A score in any format as notes, bars and syllables. Times are in quarter notes, with repeats not unfolded."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

NEAR = 1e-3
"""Times closer than this are the same."""

ORNAMENTS, DYNAMICS, ARTICULATION, TIES = "ornaments", "dynamics", "articulation", "ties"
REPEAT_START, REPEAT_END = "repeat start", "repeat end"

_USUAL_BEATS_A_MINUTE = 96


class Note(NamedTuple):
    onset: float
    length: float
    pitch: int
    """As it sounds, with middle C as 60."""
    part: int
    """Its staff, or in MIDI its track and channel."""


class Syllable(NamedTuple):
    onset: float
    length: float
    part: int
    verse: str
    text: str
    continues: bool
    """Whether its word goes on."""


class Metre(NamedTuple):
    beats: int
    unit: int

    def __str__(self) -> str:
        return f"{self.beats}/{self.unit}"

    @property
    def compound(self) -> bool:
        return self.beats in (6, 9, 12)

    @property
    def length(self) -> float:
        return 4 * self.beats / self.unit

    @property
    def beat(self) -> float:
        return 4 / self.unit * (3 if self.compound else 1)


COMMON_TIME = Metre(4, 4)


class Bar(NamedTuple):
    number: int
    """As printed. An upbeat is usually bar 0."""
    start: float
    length: float
    metre: Metre | None


@dataclass(kw_only=True)
class Heading:
    title: str | None = None
    composer: str | None = None
    lyricist: str | None = None
    marking: str | None = None
    """The first words above the music, such as Allegro."""
    signature: int | None = None
    """The first key signature, at sounding pitch: sharps if positive, flats if negative."""
    parts: list[str] = field(default_factory=list)
    """What each is called."""


@dataclass(frozen=True)
class Score:
    heading: Heading
    notes: list[Note]
    """By onset. Tied notes are one, and grace notes and percussion are left out."""
    bars: list[Bar]
    tempi: list[tuple[float, float]]
    """From each time on, the quarter notes a minute."""
    syllables: list[Syllable]
    marks: dict[str, set[int]]
    """The places in `bars` that have each kind of sign."""
    played: bool = False
    """Whether the times are a performer's, and so keep to no grid."""

    @property
    def end(self) -> float:
        return self.bars[-1].start + self.bars[-1].length

    @property
    def tempo(self) -> float:
        """The first that is stated, else a walking pace."""
        beat = (self.bars[0].metre or COMMON_TIME).beat
        return self.tempi[0][1] if self.tempi else _USUAL_BEATS_A_MINUTE * min(max(beat, 1), 2)

    def place(self, time: float) -> int:
        """The place in `bars` of the bar that holds a time."""
        return max(bisect_right(self._starts, time + NEAR) - 1, 0)

    def bar(self, time: float) -> int:
        return self.bars[self.place(time)].number

    def seconds(self, time: float) -> float:
        start, elapsed, tempo = self._clock[max(bisect_right(self._clock, time, key=lambda tick: tick[0]) - 1, 0)]
        return round(elapsed + (time - start) * 60 / tempo, 3)

    @cached_property
    def _starts(self) -> list[float]:
        return [bar.start for bar in self.bars]

    @cached_property
    def _clock(self) -> list[tuple[float, float, float]]:
        clock = [(0.0, 0.0, self.tempo)]
        for time, tempo in self.tempi:
            start, elapsed, before = clock[-1]
            clock.append((time, elapsed + (time - start) * 60 / before, tempo))
        return clock
