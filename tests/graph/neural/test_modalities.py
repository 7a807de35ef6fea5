"""Recordings in which only the picture, or only the sound, tells whether the same words name a concept."""

import av
import numpy as np
import pytest

from studypath.data.records import Resource
from studypath.data.segments import SPEECH, Segment
from studypath.graph.corpus import Corpus
from studypath.graph.neural import clips
from studypath.graph.neural.crf import Span
from studypath.graph.neural.reading import sentence_of
from studypath.graph.neural.tagger import Labelled, Tagger
from studypath.training.trainer import Schedule, seeded

LABELS = np.arange(64) % 2


def record(path, scenes=(), pitches=()):
    """Each scene is four grey frames, and each scene or pitch lasts two seconds."""
    with av.open(path, "w") as recording:
        if scenes:
            video = recording.add_stream("ffv1", 2, width=32, height=32, pix_fmt="gray")
            for picture in np.concatenate(scenes):
                recording.mux(video.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            recording.mux(video.encode())
        if pitches:
            audio = recording.add_stream("pcm_s16le", 8000, layout="mono")
            for number, cycles in enumerate(np.repeat(pitches, 20)):
                wave = (8000 * np.sin(2 * np.pi * cycles * np.arange(800) / 8000)).astype(np.int16)
                frame = av.AudioFrame.from_ndarray(wave[None], "s16", "mono")
                frame.sample_rate, frame.pts = 8000, 800 * number
                recording.mux(audio.encode(frame))
    return path


def sentences_from(path, starts):
    segments = [Segment(SPEECH, "see this tree", start) for start in starts]
    sentences = [sentence_of(segment.text) for segment in segments]
    corpus = Corpus.of([Resource("talk", file=str(path))], {"talk": segments})
    clips.attach_clips(corpus, sentences, range(len(segments)))
    return sentences


def moving_bar(rightwards, random):
    frames = random.integers(0, 40, (4, 32, 32), np.uint8)
    for tick, frame in enumerate(frames):
        frame[:, 8 * tick : 8 * tick + 8] = 255
    return frames if rightwards else frames[::-1]


@pytest.mark.parametrize("cue", ["motion", "pitch", "neither"])
def test_video_and_audio_solve_what_text_cannot(cue, tmp_path, transformer):
    random, path = np.random.default_rng(0), tmp_path / "talk.mkv"
    if cue == "motion":
        record(path, scenes=[moving_bar(label, random) for label in LABELS])
    if cue == "pitch":
        record(path, pitches=[random.uniform(150, 250) + 600 * label for label in LABELS])
    sentences = sentences_from(path, range(0, 2 * len(LABELS), 2))
    examples = [Labelled(sentence, [Span(2, 3)] * label) for sentence, label in zip(sentences, LABELS, strict=True)]
    with seeded(0):
        tagger = Tagger(transformer, sentences, 1)
    tagger.fit(examples[:40], examples[40:52], Schedule(15, rate=5e-3))
    score = tagger.f1(examples[52:])
    assert score <= 2 / 3 if cue == "neither" else score == 1


def test_a_clip_starts_with_its_passage(tmp_path):
    scenes = [np.full((4, 32, 32), grey, np.uint8) for grey in (0, 200, 100)]
    untimed, straddling, last = sentences_from(record(tmp_path / "talk.mkv", scenes), [None, 1.0, 5.5])
    assert untimed.frames is None and straddling.sound is None
    assert straddling.frames[:, 0, 0, 0].tolist() == [0, 0, 200, 200]
    assert last.frames[:, 0, 0, 0].tolist() == [100] * 4


@pytest.mark.parametrize("content", [b"", b"not a recording"])
def test_an_unreadable_file_leaves_text_alone(tmp_path, content):
    (path := tmp_path / "talk.mp4").write_bytes(content)
    (sentence,) = sentences_from(path, [0.0])
    assert sentence.frames is None and sentence.sound is None


def test_clips_are_limited_and_need_pyav(tmp_path, monkeypatch):
    path = record(tmp_path / "talk.wav", pitches=[200] * 5)
    monkeypatch.setattr(clips, "MOST_CLIPS", 3)
    assert [each.sound is not None for each in sentences_from(path, range(0, 10, 2))] == [True, False] * 2 + [True]
    monkeypatch.setattr(clips, "find_spec", lambda name: None)
    assert sentences_from(path, [0.0])[0].sound is None
