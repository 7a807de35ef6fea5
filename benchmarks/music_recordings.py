"""Tempo, key, music against speech, search by clip, alignment, and composers."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.music_corpus import Piece, pieces
from benchmarks.music_studio import RATE, in_room, perform, write_wave
from benchmarks.process import REPOSITORY
from benchmarks.report import print_heading, print_table
from studypath.media.container import Reading
from studypath.media.sound import blocks
from studypath.music.alignment.timing import follow
from studypath.music.chromagram import chromagram_of, packed
from studypath.music.keys import MAJOR, MINOR, Key
from studypath.music.melody.tunes import as_trait
from studypath.music.recordings.analysis import Sound, measure
from studypath.music.recordings.likeness import SoundIndex, clip_in
from studypath.music.recordings.listening import listen
from studypath.music.recordings.tempo import SURE
from studypath.music.scores.lines import top_lines
from studypath.music.scores.pitches import chroma_of, key_of
from studypath.music.styles.features import score_features
from studypath.music.styles.learning import guess

_SECONDS = 40
_COMPOSERS = ("bach", "palestrina", "monteverdi", "beethoven", "mozart", "haydn")
_MOST_EACH = 100


class Trial(NamedTuple):
    piece: Piece
    bpm: float
    key: Key
    sound: Sound | None
    chroma: np.ndarray | None
    moments: np.ndarray
    """Each note's second in the performance and in the score."""
    clip: Path
    clip_start: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--media", type=Path, default=REPOSITORY.parent / "shared" / "data" / "media")
    parser.add_argument("--takes", type=int, default=120)
    parser.add_argument("--tuning", action="store_true", help="use the pieces on which settings were chosen")
    options = parser.parse_args()
    corpus = [piece for piece in pieces() if piece.score and piece.for_tuning == options.tuning]
    print_heading("Recordings", None)
    with TemporaryDirectory() as folder:
        if options.media.is_dir():
            print_table("Real music", ("File", "Tempo", "Confidence", "Key", "Confidence", "CPU"), _real(options.media))
            print_table("Real speech", ("Condition", "Taken for music"), _speech(options.media, Path(folder)))
        trials = list(_trials(corpus, options.takes, Path(folder)))
        print_table("Synthesised performances", ("Measure", "Result"), _synthesised(trials))
    print_table("Composers of scores", ("Measure", "Result"), _composers(corpus))


def _real(media: Path) -> Iterator[list[str]]:
    for path in sorted((media / "music").glob("*.ogg")):
        started = time.process_time()
        sound = measure(listen(path).frames)
        tempo, key, seconds = sound.tempo, sound.key, time.process_time() - started
        bpm = f"{tempo['bpm']:.0f}, or {tempo['alternative']:.0f}"
        yield [path.name, bpm, str(tempo["confidence"]), key["name"], str(key["confidence"]), f"{seconds:.2f} s"]


def _speech(media: Path, folder: Path) -> Iterator[list[str]]:
    def samples(*patterns: str) -> list[np.ndarray]:
        paths = (path for pattern in patterns for path in sorted(media.glob(pattern)))
        return [np.concatenate([block for _, block in blocks(path, Reading())]) for path in paths]

    chance, music = np.random.default_rng(0), samples("music/*.ogg")
    voices = samples("speech/*.ogg", "speech/*.webm", "video/*.mp4")
    excerpts = [one[at : at + 15 * RATE] for one in voices for at in range(0, min(len(one), 360 * RATE), 15 * RATE)]
    excerpts = [one / one.std() / 10 for one in excerpts if len(one) > 10 * RATE]

    def over_music(one: np.ndarray, decibels: float) -> np.ndarray:
        bed = np.resize(music[chance.integers(len(music))], len(one))
        return one + bed / bed.std() * 10 ** (decibels / 20 - 1)

    for name, change in {
        "As recorded": lambda one: one,
        "In a hall with 1.5 s of echo": lambda one: in_room(one, 1.5, chance),
        "Over music 12 dB quieter": lambda one: over_music(one, -12),
        "Over music 6 dB quieter": lambda one: over_music(one, -6),
    }.items():
        yield [name, _share([bool(listen(write_wave(folder / "speech.wav", change(one)))) for one in excerpts])]


def _trials(corpus: list[Piece], count: int, folder: Path) -> Iterator[Trial]:
    """Pieces are drawn from the collections in turn, since a few collections hold most of them."""
    chance, drawn = np.random.default_rng(0), Counter()

    def turn(piece: Piece) -> int:
        drawn[_collection(piece)] += 1
        return drawn[_collection(piece)]

    shuffled = (corpus[at] for at in chance.permutation(len(corpus)))
    usable = [one for one in shuffled if one.score.bars[0].metre and sum(n.onset < 20 for n in one.score.notes) > 12]
    for number, piece in enumerate(sorted(usable, key=turn)[:count]):
        score, bpm = piece.score, chance.uniform(65, 140)
        quarters = bpm * min(max(score.bars[0].metre.beat, 0.5), 2)
        notes = [note for note in score.notes if note.onset < _SECONDS * quarters / 60]
        take = perform(notes, quarters, chance)
        heard = listen(write_wave(folder / "take.wav", take.samples))
        start = chance.uniform(0, max(len(take.samples) / RATE - 8, 0))
        clip = in_room(take.samples[int(start * RATE) :][: 8 * RATE], 0.4, chance, noise=0.3)
        yield Trial(
            piece, bpm, key_of(score.notes, score.heading.signature),
            heard and measure(heard.frames), heard and heard.frames.chroma,
            np.array([take.onsets, [score.seconds(note.onset) for note in notes]]),
            write_wave(folder / f"{number}.wav", clip), start,
        )  # fmt: skip


def _synthesised(trials: list[Trial]) -> Iterator[list[str]]:
    yield ["Taken for music", _share([bool(trial.sound) for trial in trials])]
    trials = [trial for trial in trials if trial.sound]
    octaves = np.log2([trial.sound.tempo["bpm"] / trial.bpm for trial in trials])
    sure = np.array([trial.sound.tempo["confidence"] >= SURE for trial in trials])
    kindred = abs(octaves - np.rint(octaves)) < np.log2(1.04)
    yield ["Tempo within 4%", _share(abs(octaves) < np.log2(1.04))]
    yield ["The same, or its double or half", _share(kindred)]
    yield ["The same, where called sure; where called uncertain", f"{_share(kindred[sure])}; {_share(kindred[~sure])}"]
    tonal = [trial for trial in trials if trial.key.mode in (MAJOR, MINOR)]
    right = np.array([(one.sound.key["tonic"], one.sound.key["name"].split()[-1]) == one.key[:2] for one in tonal])
    sure = np.array([trial.sound.key["confidence"] >= SURE for trial in tonal])
    yield ["Key is that of the score", _share(right)]
    yield ["The same, where called sure; where called uncertain", f"{_share(right[sure])}; {_share(right[~sure])}"]
    yield from _clips(trials)
    yield from _alignments(trials)


def _clips(trials: list[Trial]) -> Iterator[list[str]]:
    sounds = {trial.piece.name: trial.sound.to_dict() for trial in trials}
    index = SoundIndex(sounds, {trial.piece.name: packed(trial.chroma) for trial in trials})
    found, false = [], []
    for trial in trials:
        hits = index.search(clip) if (clip := clip_in(trial.clip)) else []
        found.append(bool(hits) and hits[0].resource == trial.piece.name and hits[0].start is not None)
        false.append(any(hit.start is not None and hit.resource != trial.piece.name for hit in hits))
    yield ["A noisy 8 s clip finds its recording first", _share(found)]
    yield ["Another recording is also called its source", _share(false)]


def _alignments(trials: list[Trial]) -> Iterator[list[str]]:
    own, others, errors = [], [], []
    scores = [chromagram_of(trial.piece.score)[:600] for trial in trials]
    for trial, score, other in zip(trials, scores, scores[1:] + scores[:1], strict=True):
        course = follow(trial.chroma, score)
        own.append(course.follows)
        others.append(follow(trial.chroma, other).follows)
        heard, written = trial.moments
        errors.append(np.mean(abs(np.interp(heard, course.heard, course.written) - written) < 1))
    yield ["Found to follow its own score; another score", f"{_share(own)}; {_share(others)}"]
    yield ["Notes placed within 1 s of the score", f"{np.mean(errors):.0%}"]


def _composers(corpus: list[Piece]) -> Iterator[list[str]]:
    """Half of each composer's works are labelled. The pieces of other collections are strangers, with no label."""
    chance, kept = np.random.default_rng(0), Counter()
    rows = []
    for piece in (corpus[at] for at in chance.permutation(len(corpus))):
        kept[name := _collection(piece)] += 1
        if kept[name] <= (_MOST_EACH if name in _COMPOSERS else 10):
            vector = score_features(as_trait(piece.score, top_lines(piece.score)), chroma_of(piece.score.notes))
            rows.append((vector, name, "/".join(piece.name.split("/")[:2]).split(".")[0]))
    features, names, works = map(np.array, zip(*rows, strict=True))
    known = np.isin(names, _COMPOSERS)
    labelled = known & np.isin(works, chance.permutation(np.unique(works))[::2])
    guesses = guess(features[labelled], names[labelled].tolist(), works[labelled].tolist(), features)
    said, asked = np.array([one.label if one else "" for one in guesses]), known & ~labelled
    commonest = Counter(names[labelled]).most_common(1)[0][0]
    yield ["Labelled pieces", ", ".join(f"{name} {count}" for name, count in Counter(names[labelled]).most_common())]
    yield ["The majority class is right", _share(names[asked] == commonest)]
    yield ["Right, counting silence as wrong", _share(said[asked] == names[asked])]
    yield ["Right, where it answers", _share((said == names)[asked & (said != "")])]
    yield ["Strangers given a composer", _share(said[~known] != "")]
    shuffled = guess(
        features[labelled], chance.permutation(names[labelled]).tolist(), works[labelled].tolist(), features
    )
    yield ["Answers with the labels shuffled", _share([bool(one) for one in shuffled])]


def _collection(piece: Piece) -> str:
    return piece.name.split("/")[0]


def _share(outcomes: list[bool] | np.ndarray) -> str:
    return f"{np.sum(outcomes)} of {len(outcomes)} ({np.sum(outcomes) / max(len(outcomes), 1):.0%})"


if __name__ == "__main__":
    main()
