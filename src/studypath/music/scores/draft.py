"""Gathers what a reader finds bar by bar, and lays it out in time once every bar's length is known."""

from collections import defaultdict
from dataclasses import dataclass, field

from studypath.data.segments import UnreadableLecture
from studypath.music.scores.notation import NEAR, TIES, Bar, Heading, Metre, Note, Score, Syllable
from studypath.readers.lecture_files import over_limit

MAX_NOTES, MAX_BARS = 200_000, 20_000

_TEMPI = 5, 2000


def check_size(notes: int = 0, bars: float = 0) -> None:
    if notes > MAX_NOTES or bars > MAX_BARS:
        raise over_limit(f"{MAX_NOTES:,} notes or {MAX_BARS:,} bars")


def metre_of(beats: float, unit: float) -> Metre | None:
    return Metre(int(beats), int(unit)) if 1 <= beats <= 64 and 1 <= unit <= 64 else None


@dataclass
class DraftBar:
    """Its times count from its own start."""

    number: int
    metre: Metre | None = None
    """Where it changes."""
    length: float = 0.0
    notes: list[tuple[Note, bool]] = field(default_factory=list)
    """Each with whether it is tied to the one before."""
    syllables: list[Syllable] = field(default_factory=list)
    tempi: dict[float, float] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)


def laid_out(heading: Heading, drafts: list[DraftBar], played: bool = False) -> Score:
    bars, tempi, syllables, marks = list[Bar](), list[tuple[float, float]](), list[Syllable](), defaultdict(set)
    notes: list[Note] = []
    latest: dict[tuple[int, int], int] = {}
    start, metre = 0.0, None
    for place, draft in enumerate(drafts):
        for (offset, length, pitch, part), tied in sorted(draft.notes):
            onset = round(start + offset, 4)
            before = notes[latest[part, pitch]] if tied and (part, pitch) in latest else None
            if before and before.onset < onset <= before.onset + before.length + NEAR:
                notes[latest[part, pitch]] = before._replace(length=round(onset + length - before.onset, 4))
                draft.marks.add(TIES)
            elif length > 0 and 0 <= pitch < 128:
                latest[part, pitch] = len(notes)
                notes.append(Note(onset, round(length, 4), pitch, part))
        tempi += [(start + at, tempo) for at, tempo in sorted(draft.tempi.items()) if _TEMPI[0] <= tempo <= _TEMPI[1]]
        syllables += [one._replace(onset=start + one.onset) for one in sorted(draft.syllables)]
        for mark in draft.marks:
            marks[mark].add(place)
        metre = draft.metre or metre
        length = draft.length or (metre.length if metre else 0)
        bars.append(Bar(draft.number, round(start, 4), round(length, 4), metre))
        start += length
    check_size(len(notes), len(bars))
    if not notes:
        raise UnreadableLecture("The score has no pitched notes.")
    return Score(heading, sorted(notes), bars, tempi, syllables, dict(marks), played)
