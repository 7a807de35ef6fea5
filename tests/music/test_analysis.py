import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.music.keys import Key, estimate_key
from studypath.music.scores.analysis import analyse_file
from studypath.music.scores.content import bars_in_words
from studypath.music.scores.instruments import instruments_of
from studypath.music.scores.notation import Note
from studypath.music.scores.pitches import key_of
from studypath.music.scores.report import lines_of
from tests.music.tunes import JIG, ODE, written

C_MAJOR = [5, 0, 3, 0, 4, 3, 0, 5, 0, 2, 0, 2]


@pytest.fixture
def analysed(tmp_path):
    return lambda *staves, **details: analyse_file(written(tmp_path / "a.xml", *staves, **details))


@given(st.lists(st.floats(0, 1), min_size=12, max_size=12), st.integers(0, 11), st.integers(0, 11))
def test_transposing_the_notes_leaves_the_confidence_as_it_was(noise, final, shift):
    chroma = [share + extra for share, extra in zip(C_MAJOR, noise, strict=True)]
    key, moved = estimate_key(chroma, final), estimate_key(chroma[-shift:] + chroma[:-shift], final + shift)
    assert (moved.tonic, moved.mode) == ((key.tonic + shift) % 12, key.mode)
    assert moved.confidence == pytest.approx(key.confidence, abs=0.011)


def test_keys_are_spelt_by_their_signatures():
    keys = Key(6, "minor", 3), Key(1, "major", -5), Key(2, "dorian", 0), Key(7, "mixolydian", 0), Key(10, "minor", -5)
    assert [key.name for key in keys] == ["F-sharp minor", "D-flat major", "D dorian", "G mixolydian", "B-flat minor"]
    on_the_black_keys = C_MAJOR[6:] + C_MAJOR[:6]
    assert [estimate_key(on_the_black_keys, 6, sharps).name for sharps in (6, -6)] == ["F-sharp major", "G-flat major"]


def test_a_piece_is_in_the_key_that_it_sets_out_in():
    scale = [0, 2, 4, 5, 7, 9, 11, 12, 7, 4, 0]
    pitches = [tonic + step for tonic in (60, 60, 67, 67, 67) for step in scale] + [62]
    assert key_of([Note(onset, 1, pitch, 0) for onset, pitch in enumerate(pitches)]).name == "C major"


def test_what_is_not_known_is_said(analysed):
    found = analysed("C4:1 C#4 D4 Eb4 | E4 F4 F#4 G4 | G#4 A4 Bb4 B4")
    assert found.key["confidence"] < 0.5
    assert [doubt.split()[1] for doubt in found.doubts[:2]] == ["key", "tempo"]
    assert analysed(ODE, tempo=80).doubts == []


def test_a_plain_tune(analysed):
    found = analysed(ODE, title="Ode", tempo=120)
    assert (found.key["name"], found.range, found.seconds) == ("C major", ["B3", "C5"], 22)
    assert found.repeats == [{"first": 1, "last": 4, "again": 5}]
    assert found.features["dotted-rhythm"] == [4, 8]
    assert next(iter(found.intervals)) == "major second"
    assert {"Title: Ode", "Repeats: bars 1–4 again at 5", "  dotted rhythm: bars 4, 8"} <= set(lines_of(found))


@pytest.mark.parametrize(
    ("second_bar", "term"),
    [
        ("C4:0.5 E4:1 C4:0.5 D4:2", "syncopation"),
        ("C4:1/3 E4 D4 C4:3", "triplets"),
        ("C4:0.25 E4 D4 E4 C4:3", "semiquavers"),
        ("C4:0.5 D4 E4 F4 G4:2", "scale-passages"),
        ("C4:1 E4 G4 E4", "arpeggios"),
        ("C4:2 A4", "wide-leaps"),
        ("G3+B3+D4+F4:4", "seventh-chords"),
    ],
)
def test_a_figure_is_found_in_its_bar_alone(analysed, second_bar, term):
    assert analysed(f"C4:2 C4 | {second_bar} | C4:2 C4").features[term] == [2]
    assert term not in analysed("C4:2 C4 | D4:1 F4 E4 D4 | C4:2 C4").features


def test_a_jig_is_compound_and_neither_syncopated_nor_dotted(analysed):
    features = analysed(JIG, metre="6/8", sharps=1).features
    assert (features["compound-time"], features["upbeat"]) == ([0, 1, 2, 3, 4], [0])
    assert not {"syncopation", "dotted-rhythm", "triplets", "accidentals"} & features.keys()


def test_chords_are_heard_across_staves(analysed):
    assert analysed("E4+G4:2 D4+F4 | E4+G4:4", "C3:2 Bb2 | C3:4").chords == {"C major": 2, "Bb major": 1}


def test_speed_leaps_and_chords_make_a_piece_harder(analysed):
    showy = " | ".join(["C3+G3+E4:0.25 F#5+C6 Eb3+Bb3 G#5+E6 " * 4] * 8)
    levels = [analysed(tune, tempo=130).difficulty["level"] for tune in (ODE, showy)]
    assert levels == ["easy", "hard"]


def test_instruments_and_bars_are_named():
    parts = ["Singstimme", "Pianoforte", "Alto Saxophone", "Violoncello", "Violino II Piano", "Part 1", "Double Bass"]
    assert instruments_of(parts) == ["voice", "piano", "saxophone", "cello", "violin", "double bass"]
    assert [bars_in_words(bars) for bars in ([3], [1, 2, 3, 7])] == ["bar 3", "bars 1–3, 7"]
