import numpy as np
import pytest

from benchmarks.lecture_studio import RATE, Scene, record, speak, write_sound
from studypath.data.segments import SPEECH, TITLE, Segment, UnreadableLecture
from studypath.errors import StudypathError
from studypath.media import sound, whisper
from studypath.media.container import Reading

SENTENCE = "This is the most important part of the lesson."


def quiet(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def test_speech_is_recognised_and_placed_on_its_slide(espeak, tmp_path, read):
    scenes = [Scene("Stacks", said=["Good morning everyone."], seconds=7), Scene("Queues", said=[SENTENCE], seconds=5)]
    record(tmp_path / "talk.mp4", scenes, rate=2, inset=False)
    stages = []
    content = read(tmp_path / "talk.mp4", progress=lambda stage, done: stages.append(done))
    assert [(s.modality, s.page) for s in content.segments] == [(TITLE, 1), (SPEECH, 1), (TITLE, 2), (SPEECH, 2)]
    last = content.segments[-1]
    assert "important part" in last.text
    assert last.start == pytest.approx(7.4, abs=0.5)
    assert 0 < last.emphasis < 1
    assert content.notes == []
    assert stages == sorted(stages) and stages[-1] == 1


def test_speech_after_a_long_silence_keeps_its_time(espeak, tmp_path, read):
    content = read(write_sound(tmp_path / "late.wav", np.concatenate([quiet(200), speak(SENTENCE), quiet(5)])))
    assert [round(segment.start) for segment in content.segments] == [200]


def test_blocks_are_bounded_and_end_in_a_pause(tmp_path):
    samples = np.random.default_rng(0).uniform(-0.3, 0.3, 400 * RATE)
    samples[174 * RATE : 175 * RATE] = 0
    found = list(sound.blocks(write_sound(tmp_path / "noise.wav", samples), Reading()))
    assert 174 < found[1][0] < 175
    assert max(len(block) for _, block in found) <= 180 * sound.RATE
    assert sum(len(block) for _, block in found) / sound.RATE == pytest.approx(400, abs=0.01)


@pytest.mark.parametrize(("options", "pause"), [(("-a", "180"), 0.2), (("-p", "90"), 0.2), ((), 2)])
def test_a_louder_higher_or_set_off_caption_is_stressed(espeak, tmp_path, read, options, pause):
    samples, captions = quiet(0), []
    for number in range(9):
        voice = speak(SENTENCE, "-a", "70", *(options if number == 4 else ()))
        samples = np.concatenate([samples, quiet(pause if number in (4, 5) else 0.2), voice])
        captions.append(Segment(SPEECH, SENTENCE, (len(samples) - len(voice)) / RATE, len(samples) / RATE))
    captions.append(Segment(SPEECH, "After the end.", 500, 501))
    content = read(write_sound(tmp_path / "talk.wav", samples), captions, "a model that must not be loaded")
    *heard, late = (segment.emphasis for segment in content.segments)
    assert np.argmax(heard) == 4 and heard[4] > 0.6
    assert np.median(heard) == pytest.approx(0.5, abs=0.05)
    assert late is None


def test_a_tone_is_not_speech_and_needs_no_model(tmp_path, read):
    tone = write_sound(tmp_path / "tone.wav", 0.3 * np.sin(np.arange(5 * RATE) * 2 * np.pi * 440 / RATE))
    with pytest.raises(UnreadableLecture, match="no recognisable speech"):
        read(tone, speech_model="a model that must not be loaded")


@pytest.mark.parametrize("name", ["vibe_ace.ogg", "brahms_hungarian5_Fsharp_minor.ogg"])
def test_music_gives_no_words(shared, read, name):
    with pytest.raises(UnreadableLecture, match="no recognisable speech"):
        read(shared / "music" / name)


def test_a_real_video(shared, read):
    content = read(shared / "video" / "w3c_keyboard.mp4")
    assert "Keyboard Compatibility" in content.title
    assert any("only the keyboard" in s.text and 10 < s.start < 11 for s in content.segments)


def test_a_model_is_fetched_once(monkeypatch):
    folder = whisper.converted_model("openai/whisper-tiny", print)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", pytest.fail)
    assert whisper.converted_model("openai/whisper-tiny", pytest.fail) == folder
    assert whisper.converted_model(str(folder), pytest.fail) == folder


def test_a_missing_model_is_not_blamed_on_the_recording(tmp_path, monkeypatch, caplog):
    def offline(*arguments):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setenv("STUDYPATH_CACHE", str(tmp_path))
    for name, cause in (whisper.DEFAULT_MODEL, "could not be downloaded"), (str(tmp_path), "lacks config.json"):
        with pytest.raises(StudypathError, match=cause) as raised:
            whisper.converted_model(name, print)
        assert not isinstance(raised.value, UnreadableLecture)
    assert "Downloading the speech model openai/whisper-base" in caplog.text
