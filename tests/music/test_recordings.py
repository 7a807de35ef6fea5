from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.music_studio import RATE, in_room, write_wave
from studypath import StudypathError, Workspace
from studypath.music.styles.learning import guess
from tests.music.takes import OTHER, played, recorded, song
from tests.music.tunes import written

pytest.importorskip("av")

from studypath.media.container import Reading
from studypath.media.sound import blocks
from studypath.music.recordings.analysis import measure
from studypath.music.recordings.listening import listen
from studypath.music.recordings.tempo import tempo_of

MEDIA = Path(__file__).resolve().parents[3] / "shared" / "data" / "media"
needs_samples = pytest.mark.skipif(not MEDIA.is_dir(), reason="the sample recordings are not here")


@pytest.mark.parametrize(("bpm", "shift", "key"), [(96, 0, "G major"), (126, 2, "A major")])
def test_tempo_and_key_are_those_played(tmp_path, bpm, shift, key):
    path = recorded(tmp_path / "a.wav", song(tmp_path / "a.musicxml"), bpm=bpm, shift=shift, times=2)
    sound = measure(listen(path).frames)
    assert sound.tempo["bpm"] == pytest.approx(bpm, rel=0.03)
    assert sound.key["name"] == key
    assert not sound.doubts


@given(st.floats(80, 150))
@settings(max_examples=15)
def test_an_even_pulse_gives_its_tempo(bpm):
    onsets = np.zeros(2000, np.float32)
    onsets[np.arange(0, 1999, 6000 / bpm).round().astype(int)] = 1
    assert tempo_of(onsets).bpm == pytest.approx(bpm, rel=0.02)


def test_onsets_at_random_give_no_sure_tempo():
    assert tempo_of((np.random.default_rng(0).random(4000) < 0.03).astype(np.float32)).confidence < 0.3


def test_half_the_amplitude_is_six_decibels_less_and_the_same_timbre(tmp_path):
    samples = played(song(tmp_path / "a.musicxml"))
    loud, soft = (measure(listen(write_wave(tmp_path / "a.wav", samples * gain)).frames) for gain in (1, 0.5))
    assert loud.loudness["level"] - soft.loudness["level"] == pytest.approx(6, abs=0.2)
    assert loud.timbre["means"] == pytest.approx(soft.timbre["means"], abs=0.05)


def test_a_section_that_comes_back_has_its_letter_again(tmp_path):
    first, second = played(song(tmp_path / "a.musicxml")), played(written(tmp_path / "b.xml", OTHER), shift=-11, seed=1)
    sound = measure(listen(write_wave(tmp_path / "aba.wav", np.concatenate([first, second, first]))).frames)
    assert [section["label"] for section in sound.sections] == ["A", "B", "A"]
    assert sound.sections[1]["start"] == pytest.approx(len(first) / RATE, abs=2.5)


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(5 * RATE),
        np.sin(np.arange(9 * RATE) * 0.17) / 2,
        np.random.default_rng(0).normal(0, 0.1, 9 * RATE),
        np.ones(9),
    ],
    ids=["silence", "tone", "noise", "an instant"],
)
def test_other_sounds_are_not_music(tmp_path, samples):
    assert listen(write_wave(tmp_path / "a.wav", samples)) is None


@needs_samples
def test_real_music_is_told_from_real_speech_even_in_a_hall(tmp_path):
    assert all(listen(path) for path in (MEDIA / "music").glob("*.ogg"))
    speech = MEDIA / "speech" / "librispeech_198-209-0000.ogg"
    echoing = in_room(next(blocks(speech, Reading()))[1], 1.5, np.random.default_rng(0))
    assert not any(map(listen, (speech, MEDIA / "video" / "w3c_keyboard.mp4", write_wave(tmp_path / "a.wav", echoing))))


@needs_samples
def test_a_doubtful_estimate_is_said_and_makes_no_fact(tmp_path):
    with Workspace(tmp_path / "school") as school:
        report = school.ingest(MEDIA / "music", speech_model="a model that must not be loaded")
        school.build()
        facts = {fact.triple for fact in school.graph().facts}
    assert any("tempo is uncertain" in note for file in report.files if "trumpet" in file.file for note in file.notes)
    assert not [fact for fact in facts if "trumpet" in fact[0] and fact[1] in ("at_tempo", "in_key")]
    assert ("music/vibe-ace", "in_style", "style:jazz") in facts


def test_damage_is_named(tmp_path):
    whole = recorded(tmp_path / "songs" / "whole.wav", song(tmp_path / "a.musicxml"))
    (whole.parent / "broken.mp3").write_bytes(b"not sound" * 99)
    with Workspace(tmp_path / "school") as school:
        report = school.ingest(whole.parent)
    assert report.accepted == 1
    assert "corrupt" in str(report.rejections[0])


def test_a_clip_finds_its_recording_and_second_unless_that_is_hidden(tmp_path):
    samples = played(song(tmp_path / "a.musicxml"))
    write_wave(tmp_path / "songs" / "river.wav", samples)
    recorded(tmp_path / "songs" / "other.wav", written(tmp_path / "b.xml", OTHER), seed=1)
    clip = write_wave(tmp_path / "clip.wav", samples[6 * RATE : 14 * RATE])
    with Workspace(tmp_path / "school") as school:
        school.ingest(tmp_path / "songs")
        first, second = school.query(like=clip)
        assert (first.resource, first.start, second.start) == ("songs/river", pytest.approx(6, abs=0.3), None)
        school.edit("songs/river", visible=False)
        assert [hit.resource for hit in school.query(like=clip)] == ["songs/other"]
        clip.write_bytes(b"not sound" * 99)
        with pytest.raises(StudypathError, match="corrupt"):
            school.query(like=clip)


def clouds(apart, each=30):
    chance = np.random.default_rng(0)
    centres = apart * np.eye(3, 10)
    features = np.repeat(centres[:2], each, axis=0) + chance.normal(size=(2 * each, 10))
    return features, ["a"] * each + ["b"] * each, list(map(str, range(2 * each))), centres * [[1], [1], [2]]


def test_labels_that_the_features_tell_are_guessed_but_not_for_a_stranger():
    assert [found and found.label for found in guess(*clouds(apart=6))] == ["a", "b", None]


def test_nothing_is_guessed_where_it_cannot_be_told():
    assert guess(*clouds(apart=0)) == guess(*clouds(apart=6, each=4)) == [None] * 3


def test_copies_of_a_work_do_not_vouch_for_each_other():
    features, labels, works, _ = clouds(apart=0, each=6)
    assert guess(np.tile(features, (8, 1)), labels * 8, works * 8, features) == [None] * 12
