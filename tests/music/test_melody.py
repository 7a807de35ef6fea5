import wave

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.errors import StudypathError
from studypath.music.melody import MELODY, MelodyIndex, Tune, melodies_in
from studypath.music.scores.content import read_score
from tests.music.tunes import JIG, ODE, midi, written

_random = np.random.default_rng(0)
PITCHES = 64 + np.sin(_random.choice([-4, -3, -2, -1, 1, 2, 3, 4], (50, 80)).cumsum(1) / 12) * 12 // 1
BEATS = _random.choice([0.5, 1, 2], (50, 80)).cumsum(1)
MELODIES = {
    str(n): [{"pitch": list(PITCHES[n]), "beat": list(BEATS[n]), "bar": [1 + at // 4 for at in range(80)]}]
    for n in range(50)
}
INDEX = MelodyIndex.of(MELODIES)


def excerpt(piece, start=8):
    return PITCHES[piece, start : start + 28].copy(), BEATS[piece, start : start + 28]


@settings(max_examples=40)
@given(st.integers(0, 49), st.integers(-12, 12), st.floats(0.2, 5))
def test_key_and_tempo_make_no_difference(piece, shift, pace):
    pitch, beat = excerpt(piece)
    plain, moved = (INDEX.search([Tune.of(*tune)], 1)[0] for tune in ((pitch, beat), (pitch + shift, beat * pace)))
    assert plain == moved
    assert (plain.resource, plain.bar) in ((str(piece), 2), (str(piece), 3))


@settings(max_examples=40)
@given(st.integers(0, 49), st.integers(0, 27), st.booleans())
def test_a_wrong_or_missing_note_is_forgiven(piece, at, missing):
    pitch, beat = excerpt(piece)
    pitch[at] += 5
    tune = Tune.of(np.delete(pitch, at), np.delete(beat, at)) if missing else Tune.of(pitch, beat)
    first, second = INDEX.search([tune], 2)
    assert first.resource == str(piece)
    assert 1 >= first.score > 0.7 > second.score


def test_rhythm_tells_apart_tunes_of_the_same_pitches():
    index = MelodyIndex.of({"even": [MELODIES["3"][0] | {"beat": list(range(80))}], "same": MELODIES["3"]})
    assert [match.resource for match in index.search([Tune.of(*excerpt(3))])] == ["same", "even"]


def test_only_allowed_pieces_are_found():
    tunes = [Tune.of(*excerpt(3))]
    assert {match.resource for match in INDEX.search(tunes, allowed={"4", "5"})} <= {"4", "5"}
    assert INDEX.search(tunes, allowed=()) == MelodyIndex.of({}).search(tunes) == []


@pytest.fixture
def two_scores(tmp_path):
    paths = written(tmp_path / "ode.xml", ODE, "C3:4 | G2 | C3"), written(tmp_path / "jig.xml", JIG, metre="6/8")
    return MelodyIndex.of({path.stem: read_score(path).traits[MELODY] for path in paths})


ODES_END = [64, 67, 72, 71, 69, 65, 62, 59, 60]


def test_a_midi_file_finds_the_piece_and_bar(two_scores, tmp_path):
    path = midi(tmp_path / "q.mid", [(at / 2, 0.5, pitch + 3) for at, pitch in enumerate(ODES_END)])
    assert two_scores.search(melodies_in(path), 1)[0].to_dict() == {"resource": "ode", "score": 1.0, "bar": 9}


def sound(path, samples):
    pytest.importorskip("swift_f0")
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes((samples * 9000).astype("<i2").tobytes())
    return path


def test_a_sound_finds_the_piece_and_silence_is_refused(two_scores, tmp_path):
    phase = (2 * np.pi * 440 * 2 ** ((np.repeat(ODES_END, 4000) - 72.4) / 12) / 16_000).cumsum()
    match = two_scores.search(melodies_in(sound(tmp_path / "q.wav", np.sin(phase) + np.sin(2 * phase) / 2)))[0]
    assert (match.resource, match.bar) == ("ode", 9)
    with pytest.raises(StudypathError, match="No melody was found"):
        melodies_in(sound(tmp_path / "q.wav", np.zeros(16_000)))


@pytest.mark.parametrize(
    ("name", "cause"), [("q.txt", "not a score or a recording"), ("q.mei", "q.mei: .*No such file")]
)
def test_a_bad_query_is_named(tmp_path, name, cause):
    with pytest.raises(StudypathError, match=cause):
        melodies_in(tmp_path / name)
