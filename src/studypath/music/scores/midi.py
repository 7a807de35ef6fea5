"""Reads standard MIDI files. They have no bars, so those are counted from the time signatures."""

import io
import re
from bisect import bisect_right
from collections import Counter
from pathlib import Path
from typing import Any

from studypath.data.segments import UnreadableLecture
from studypath.errors import missing_extra
from studypath.music.scores.draft import DraftBar, check_size, laid_out, metre_of
from studypath.music.scores.instruments import general_midi_name
from studypath.music.scores.notation import COMMON_TIME, NEAR, Heading, Metre, Note, Score, Syllable
from studypath.readers.lecture_files import opening, over_limit

MAX_MIDI_BYTES = 2_000_000

_GRID = 24
"""Parts of a quarter note. It holds both demisemiquavers and triplets."""
_DRUMS = 9
_ON_GRID = 0.85
_CLEARLY = 1.5
_UNNAMED = re.compile(r"(?i)(untitled|(tempo|control|conductor)( track)?|track ?\d*|)")


def read_midi(path: Path) -> Score:
    try:
        import mido
    except ImportError as error:
        raise missing_extra("music", "Reading MIDI") from error
    with opening(path):
        if path.stat().st_size > MAX_MIDI_BYTES:
            raise over_limit(f"{MAX_MIDI_BYTES // 10**6} MB of MIDI")
        try:
            file = mido.MidiFile(file=io.BytesIO(path.read_bytes()), clip=True)
        except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
            cause = "it is cut short" if isinstance(error, EOFError) else str(error).rstrip(".")
            raise UnreadableLecture(f"The MIDI file is damaged: {cause}.") from error
    if file.ticks_per_beat <= 0:
        raise UnreadableLecture("The MIDI file counts time in film frames. Export it with bars and beats.")
    events = _Events(file.ticks_per_beat)
    for track in file.tracks:
        events.read(track)
    names = [_decoded(track.name).strip() for track in file.tracks[:1]]
    events.heading.title = next((name for name in names if not _UNNAMED.fullmatch(name)), None)
    return events.score()


def _decoded(text: str) -> str:
    """The format names no encoding, and mido takes it for Latin-1."""
    try:
        return text.encode("latin-1").decode().strip("\0")
    except UnicodeError:
        return text


class _Events:
    def __init__(self, ticks: int) -> None:
        self.heading = Heading()
        self._ticks = ticks
        self._notes: list[tuple[Note, int]] = []
        """Each with its velocity."""
        self._metres: dict[float, Metre] = {}
        self._tempi: dict[float, float] = {}
        self._lyrics: list[tuple[float, str]] = []

    def read(self, track: Any) -> None:
        programs: dict[int, int] = {}
        parts: dict[int, int] = {}
        sounding: dict[tuple[int, int], tuple[float, int]] = {}
        tick, time = 0, 0.0

        def release(channel: int, pitch: int) -> None:
            onset, velocity = sounding.pop((channel, pitch))
            part = parts.setdefault(channel, len(self.heading.parts) + len(parts))
            self._notes.append((Note(onset, max(time - onset, 1 / _GRID), pitch, part), velocity))

        for message in track:
            tick += message.time
            time = round(tick * _GRID / self._ticks) / _GRID
            if message.type in ("note_on", "note_off") and message.channel != _DRUMS:
                if (message.channel, message.note) in sounding:
                    release(message.channel, message.note)
                if message.type == "note_on" and message.velocity:
                    sounding[message.channel, message.note] = time, message.velocity
            elif message.type == "program_change":
                programs.setdefault(message.channel, message.program)
            elif message.is_meta:
                self._meta(message, time)
        for held in list(sounding):
            release(*held)
        self.heading.parts += [general_midi_name(programs[channel]) if channel in programs else "" for channel in parts]

    def _meta(self, message: Any, time: float) -> None:
        if message.type == "set_tempo" and message.tempo:
            self._tempi[time] = 60e6 / message.tempo
        elif message.type == "time_signature" and (metre := metre_of(message.numerator, message.denominator)):
            self._metres[time] = metre
        elif message.type == "lyrics":
            self._lyrics.append((time, _decoded(message.text)))
        elif message.type == "key_signature" and self.heading.signature is None and message.key != "C":
            # Sequencers write C major when nobody has chosen a key.
            name = message.key
            sharps = 7 * (("#" in name) - ("b" in name)) - 3 * name.endswith("m")
            self.heading.signature = "FCGDAEB".index(name[0]) - 1 + sharps

    def score(self) -> Score:
        if not self._notes:
            return laid_out(self.heading, [])
        end = max(note.onset + note.length for note, _ in self._notes)
        shortest = min((metre.length for metre in self._metres.values()), default=COMMON_TIME.length)
        check_size(len(self._notes), end / max(shortest, 1))
        # Half of all places on the grid are a demisemiquaver's or a triplet's.
        places = [round(note.onset * _GRID) for note, _ in self._notes]
        played = sum(not (place % 3 and place % 4) for place in places) < _ON_GRID * len(places)
        starts, bars = self._bars(end, 0 if played else self._upbeat())

        def placed(time: float) -> tuple[DraftBar, float]:
            place = bisect_right(starts, time + NEAR) - 1
            return bars[place], time - starts[place]

        for note, _ in self._notes:
            bar, offset = placed(note.onset)
            bar.notes.append((note._replace(onset=offset), False))
        for time, tempo in self._tempi.items():
            bar, offset = placed(time)
            bar.tempi[offset] = tempo
        for syllable in _syllables(self._lyrics):
            bar, offset = placed(syllable.onset)
            bar.syllables.append(syllable._replace(onset=offset))
        return laid_out(self.heading, bars, played)

    def _upbeat(self) -> float:
        """Many files begin an upbeat at time 0. Long, loud notes then show where the bar lines really fall."""
        if list(self._metres) != [0] or min(self._notes)[0].onset:
            return 0
        stress: Counter[float] = Counter()
        for note, velocity in self._notes:
            stress[round(note.onset % self._metres[0].length, 3)] += round(min(note.length, 2) * velocity**2)
        ((place, most),) = stress.most_common(1)
        return place if most > _CLEARLY * stress[0] else 0

    def _bars(self, end: float, upbeat: float) -> tuple[list[float], list[DraftBar]]:
        changes = sorted(self._metres.items(), reverse=True)
        starts, bars = list[float](), list[DraftBar]()
        time, metre = 0.0, None
        while time < end - NEAR:
            while changes and changes[-1][0] <= time + NEAR:
                metre = changes.pop()[1]
            length = upbeat if upbeat and not bars else (metre or COMMON_TIME).length
            length = min(length, changes[-1][0] - time) if changes else length
            starts.append(time)
            bars.append(DraftBar(len(bars) + (not upbeat), metre, length))
            time += length
        return starts, bars


def _syllables(lyrics: list[tuple[float, str]]) -> list[Syllable]:
    """A file either puts a hyphen within each word, or a space between words."""
    spaced = any(text != text.strip() for _, text in lyrics)
    found = []
    for (time, text), (then, following) in zip(lyrics, [*lyrics[1:], (float("inf"), "")], strict=False):
        joined = spaced and not text[-1:].isspace() and not following.startswith((" ", "/", "\\", "\r", "\n"))
        if bare := text.strip(" -/\\\r\n"):
            found.append(
                Syllable(time, min(max(then - time, 0), 2), 0, "1", bare, joined or text.strip().endswith("-"))
            )
    return found
