"""How many scores are read, how fast, whether their notes are music21's, and how often the key is right."""

import argparse
import gc
import random
import re
import time
import warnings
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from benchmarks.music_corpus import CORPUS, FORMATS, Piece, first_tune, pieces
from benchmarks.process import REPOSITORY
from benchmarks.report import milliseconds, print_heading, print_table
from studypath.music.keys import Key, estimate_key
from studypath.music.scores import is_score, parse_score
from studypath.music.scores.analysis import analyse_file
from studypath.music.scores.markup import STEPS
from studypath.music.scores.pitches import chroma_of, key_of

_COMPARED, _LARGEST_COMPARED = 40, 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path, default=REPOSITORY.parent / "shared" / "data" / "media" / "scores")
    parser.add_argument("--tuning", action="store_true", help="report keys on the part that settings are chosen on")
    options = parser.parse_args()
    print_heading("Reading scores", None)
    corpus = pieces()
    keyed = [piece for piece in corpus if piece.score and piece.for_tuning == options.tuning]
    header = "Source", "Pieces", "Agrees with the signature", "Major and minor only", "Where sure", "Share sure"
    print_table("The key from the notes alone.", header, _by_format(keyed, _keys))
    tunes = [piece for piece in keyed if piece.format == "ABC"]
    print(f"\nThe tonic is that of the ABC tune's `K:` line in {fmean(map(_tonic_is_stated, tunes)):.1%}.")
    if options.tuning:
        return
    print_table("Samples.", ("File", "Key", "Metre", "Bars", "Level"), map(_sample, _scores_in(options.samples)))
    print_table("The corpus.", ("Source", "Files", "Read", "Median to read and analyse"), _by_format(corpus, _read))
    for piece in corpus:
        if piece.fault:
            print(f"- {piece.name}: {piece.fault}")
    _compare(corpus)


def _scores_in(folder: Path) -> list[Path]:
    return sorted(filter(is_score, folder.iterdir()))


def _sample(path: Path) -> list[str]:
    found = analyse_file(path)
    return [path.name, found.key["name"], ", ".join(found.metres), str(found.bars), found.difficulty["level"]]


def _by_format(corpus: list[Piece], row) -> list[list[str]]:
    groups = {name: [piece for piece in corpus if piece.format == name] for name in FORMATS.values()} | {"All": corpus}
    return [[name, f"{len(group):,}", *row(group)] for name, group in groups.items()]


def _read(group: list[Piece]) -> list[str]:
    read = [piece.seconds for piece in group if piece.score]
    return [f"{len(read):,} ({len(read) / len(group):.2%})", milliseconds(median(read))]


def _estimate(piece: Piece) -> Key:
    """It sees neither the signature nor how notes are spelt."""
    return key_of(piece.score.notes)


def _agrees(piece: Piece, key: Key) -> bool:
    return (key.fifths - (piece.score.heading.signature or 0)) % 12 == 0


def _keys(group: list[Piece]) -> list[str]:
    keys = [(piece, _estimate(piece)) for piece in group]
    sure = [_agrees(piece, key) for piece, key in keys if key.confidence >= 0.8]
    plain = [_agrees(piece, estimate_key(chroma_of(piece.score.notes))) for piece in group]
    shares = fmean(_agrees(*pair) for pair in keys), fmean(plain), fmean(sure), len(sure) / len(group)
    return [f"{share:.1%}" for share in shares]


def _tonic_is_stated(piece: Piece) -> bool:
    stated = re.search(r"(?m)^K: *([A-G])([#b]?)", first_tune(CORPUS / piece.name))
    return bool(stated) and (STEPS[stated[1]] + {"#": 1, "b": -1}.get(stated[2], 0)) % 12 == _estimate(piece).tonic


def _compare(corpus: list[Piece]) -> None:
    """By how long each pitch sounds, which does not depend on how ties are joined."""
    import music21

    warnings.simplefilter("ignore")
    # Collections would otherwise walk the whole corpus, and be charged to whichever parser was running.
    gc.freeze()
    native = [one for one in corpus if one.format == "MusicXML" and one.score]
    rows = []
    for piece in random.Random(0).sample(
        [one for one in native if len(one.score.notes) < _LARGEST_COMPARED], _COMPARED
    ):
        started = time.process_time()
        score = parse_score(CORPUS / piece.name)
        between = time.process_time()
        other = music21.converter.parse(CORPUS / piece.name, forceSource=True, storePickle=False)
        ended = time.process_time()
        ours, theirs = Counter(), Counter()
        for note in score.notes:
            ours[note.pitch] += note.length
        for note in other.toSoundingPitch().recurse().notes:
            theirs.update({pitch.midi: float(note.quarterLength) for pitch in note.pitches})
        rows.append(((ours & theirs).total() / (ours | theirs).total(), between - started, ended - between))
    same, ours, theirs = zip(*rows, strict=True)
    print(
        f"\nOn {_COMPARED} MusicXML files drawn from those of under {_LARGEST_COMPARED:,} notes, {fmean(same):.2%} of "
        f"the sounding time by pitch is music21's (at worst {min(same):.1%}). Parsing takes "
        f"{milliseconds(fmean(ours))} a file; music21 takes {milliseconds(fmean(theirs))}."
    )


if __name__ == "__main__":
    main()
