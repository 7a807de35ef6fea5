"""Whether eight bars of a piece find it among 1,000: as a MIDI file with a wrong note, and as synthesised sound."""

import argparse
import random
import time
import wave
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import mido
import numpy as np

from benchmarks.music_corpus import Piece, pieces
from benchmarks.report import milliseconds, print_heading, print_table
from studypath.errors import StudypathError
from studypath.music.melody import MelodyIndex, melodies_in
from studypath.music.melody.tunes import as_trait
from studypath.music.scores.lines import top_lines
from studypath.music.scores.notation import Note

_PIECES, _BARS, _FEWEST_NOTES = 1000, 8, 8
_RATE, _TICKS = 22_050, 480

Writer = Callable[[list[Note], random.Random, Path], Path]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="query the part that settings are chosen on")
    parser.add_argument("--sounds", type=int, default=100, help="trials for each kind of sound")
    options = parser.parse_args()
    print_heading("Search by melody", None)
    chosen = random.Random(0).sample([piece for piece in pieces() if piece.score], _PIECES)
    traits = {piece.name: as_trait(piece.score, top_lines(piece.score)) for piece in chosen}
    started = time.process_time()
    index = MelodyIndex.of(traits)
    print(f"\nIndexing {len(index.pitch):,} notes took {milliseconds(time.process_time() - started)}.")
    asked = [piece for piece in chosen if piece.for_tuning == options.tuning]
    kinds = {
        "MIDI, one wrong note": (as_midi, asked),
        "Sound, plucked": (as_plucked, asked[: options.sounds]),
        "Sound, wavering and noisy": (as_hummed, asked[: options.sounds]),
    }
    header = "Query", "Trials", "First", "Top five", "Right bar", "Median", "95th percentile"
    rows = ([name, *_figures(list(trials(index, *kind)))] for name, kind in kinds.items())
    print_table("Times are of CPU, and include reading the query's file.", header, rows)


def trials(index: MelodyIndex, write: Writer, asked: list[Piece]) -> Iterator[tuple[float, bool, float]]:
    """Each one's rank, whether the bar was right, and its seconds. A query that is refused is a miss."""
    with TemporaryDirectory() as folder:
        for piece in asked:
            chance = random.Random(piece.name)
            if not (notes := excerpt(piece, chance)):
                continue
            path = write(notes, chance, Path(folder))
            started = time.process_time()
            try:
                matches = index.search(melodies_in(path), 5)
            except StudypathError:
                matches = []
            seconds = time.process_time() - started
            rank, match = next(((n, one) for n, one in enumerate(matches, 1) if one.resource == piece.name), (99, None))
            yield rank, bool(match) and abs(match.bar - piece.score.bar(notes[0].onset)) <= 1, seconds


def excerpt(piece: Piece, chance: random.Random) -> list[Note] | None:
    """Any eight bars of the main tune in which it has eight notes or more."""
    score, tune = piece.score, top_lines(piece.score)[0]
    places = [score.place(note.onset) for note in tune]
    starts = range(max(len(score.bars) - _BARS, 0) + 1)
    for start in chance.sample(starts, len(starts)):
        notes = [note for note, place in zip(tune, places, strict=True) if start <= place < start + _BARS]
        if len(notes) >= _FEWEST_NOTES:
            return notes
    return None


def as_midi(notes: list[Note], chance: random.Random, folder: Path) -> Path:
    """In another key, with other note values and another tempo."""
    shift, stretch = chance.choice([*range(-6, 0), *range(1, 7)]), chance.choice((0.5, 1, 1.5, 2))
    wrong, error = chance.randrange(len(notes)), chance.choice((-4, -3, -2, -1, 1, 2, 3, 4))
    events = []
    for number, note in enumerate(notes):
        pitch = note.pitch + shift + error * (number == wrong)
        start, end = (round((at - notes[0].onset) * stretch * _TICKS) for at in (note.onset, note.onset + note.length))
        events += (start, 80, pitch), (end, 0, pitch)
    track, now = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(chance.uniform(50, 180)))]), 0
    for tick, velocity, pitch in sorted(events):
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=tick - now))
        now = tick
    mido.MidiFile(ticks_per_beat=_TICKS, tracks=[track]).save(folder / "query.mid")
    return folder / "query.mid"


def as_plucked(notes: list[Note], chance: random.Random, folder: Path) -> Path:
    """Six harmonics that die away, in time and in tune."""
    return _sound(notes, chance, folder, decay=3, looseness=0)


def as_hummed(notes: list[Note], chance: random.Random, folder: Path) -> Path:
    """With vibrato and noise. Each note is off by about a fifth of a semitone, and by a tenth of its length."""
    return _sound(notes, chance, folder, decay=0, looseness=1)


def _sound(notes: list[Note], chance: random.Random, folder: Path, decay: float, looseness: float) -> Path:
    gaps = np.diff([note.onset for note in notes], append=notes[-1].onset + notes[-1].length)
    pace = chance.uniform(0.14, 0.35) / np.median(gaps)
    shift = chance.uniform(55, 72) - fmean(note.pitch for note in notes)
    parts = []
    for note, gap in zip(notes, gaps, strict=True):
        times = np.arange(int(_RATE * min(gap * pace, 2) * np.exp(chance.gauss(0, 0.1 * looseness))) + 1) / _RATE
        pitch = note.pitch + shift + looseness * (chance.gauss(0, 0.2) + 0.3 * np.sin(2 * np.pi * 5.5 * times))
        phase = 2 * np.pi * np.cumsum(440 * 2 ** ((pitch - 69) / 12)) / _RATE
        envelope = np.clip(np.minimum(times, min(times[-1], note.length * pace) - times) / 0.01, 0, 1)
        parts.append(envelope * np.exp(-decay * times) * sum(np.sin(n * phase) / n for n in range(1, 7)))
    samples = 0.3 * np.concatenate(parts)
    samples += np.random.default_rng(chance.randrange(2**32)).normal(0, 0.002 + 0.03 * looseness, len(samples))
    with wave.open(str(folder / "query.wav"), "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return folder / "query.wav"


def _figures(results: list[tuple[float, bool, float]]) -> list[str]:
    ranks, bars, seconds = map(np.array, zip(*results, strict=True))
    shares = (f"{flags.mean():.1%}" for flags in (ranks == 1, ranks <= 5, bars))
    return [str(len(ranks)), *shares, *map(milliseconds, np.percentile(seconds, (50, 95)))]


if __name__ == "__main__":
    main()
