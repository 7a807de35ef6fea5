import json
import re
from pathlib import Path

import pytest

from studypath.data.segments import SPEECH, UnreadableLecture
from studypath.readers.captions import CAPTION_SUFFIXES, read_captions

SAMPLES = Path(__file__).parents[4] / "shared/data/formats/captions"


def srt(*texts, seconds=2):
    blocks = (
        f"{at}\n00:{at * seconds // 60:02}:{at * seconds % 60:02},000 --> "
        f"00:{(at + 1) * seconds // 60:02}:{(at + 1) * seconds % 60:02},000\n{text}\n"
        for at, text in enumerate(texts)
    )
    return "\n".join(blocks)


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".srt", encoding="utf-8"):
        (path := tmp_path / f"lecture{suffix}").write_bytes(text.encode(encoding))
        return read_captions(path)

    return read


def said(content):
    return [segment.text for segment in content.segments]


def test_cues_become_sentences_that_keep_their_times(read):
    content = read(srt("Dr. Lee measured the", "heat flow. It was low.", "Why?"))
    assert [segment[:4] for segment in content.segments] == [
        (SPEECH, "Dr. Lee measured the heat flow.", 0, pytest.approx(2.9, abs=0.1)),
        (SPEECH, "It was low.", pytest.approx(2.9, abs=0.1), 4),
        (SPEECH, "Why?", 4, 6),
    ]
    assert content.duration == 6


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('{\\an8}<font color="red"><i>we&#39;re</i></font> here', "we're here"),
        ("<v Ada Lovelace>loops <c.loud>repeat</c></v>", "loops repeat"),
        ("Voiceover: cells divide [Applause]", "cells divide"),
        (">> MARY O'NEIL: cells (audience laughs) divide ♪", "cells divide"),
        ("the [? mitotic ?] phase", "the mitotic phase"),
        ("if x<y and y>z then a[index] is in [0, 1]", "if x<y and y>z then a[index] is in [0, 1]"),
        ("DNA: the cell copies DNA (mostly)", "DNA: the cell copies DNA (mostly)"),
        ("Definition: a set", "Definition: a set"),
        ("王老师：今天讲二叉树（笑声）", "今天讲二叉树"),
        ("42", "42"),
    ],
)
def test_only_spoken_words_remain(read, written, spoken):
    assert said(read(srt(written))) == [spoken]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(read, encoding):
    sentence = "Le théorème a été démontré à l’école, où les élèves étudiaient déjà."
    assert said(read(srt(sentence).replace("\n", "\r\n"), encoding=encoding)) == [sentence]


def test_rolling_captions_are_counted_once(read):
    rolling = (
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE checked\nby Kim\n\n"
        "intro\n00:01.000 --> 00:03.000 align:start\n \na<00:01.500><c> stack</c>\n"
        "00:03.000 --> 00:03.010\na stack\n \n\n00:03.010 --> 00:05.000\na stack\ngrows\n\n"
        "00:05.000 --> 00:06.000\ngrows upward\n\nNOTE later\n\n00:09.000 --> 00:10.000\na stack\n"
    )
    assert [segment[1:4] for segment in read(rolling, ".vtt").segments] == [
        ("a stack grows upward", 1, 6),
        ("a stack", 9, 10),
    ]


def test_speech_without_punctuation_or_pauses_is_cut_short(read):
    words = [f"word{number}" for number in range(100)]
    content = read(srt(*words))
    assert " ".join(said(content)).split() == words
    assert max(segment.end - segment.start for segment in content.segments) <= 15


def test_chinese_sentences(read):
    assert said(read(srt("栈是一种线性", "结构。队列也是。"))) == ["栈是一种线性结构。", "队列也是。"]
    assert said(read(srt("先看栈", "队列稍后讲"))) == ["先看栈 队列稍后讲"]


def test_unnumbered_empty_unshown_and_damaged_cues(read):
    content = read(
        "00:00:00,000 --> 00:00:00,000\nsecret\n\n00:00:01,000 --> 00:00:02,000 X1:0 Y1:5\nOne.\n\n"
        "00:00:02,000 --> 00:00:03,000\n\n00:00:0x,000 --> 00:00:04,000\nlost\n\n00:00:05,000 --> 00:00:06,000\nTwo."
    )
    assert said(content) == ["One.", "Two."]
    assert "line 9" in content.notes[0]


def test_open_edx_times_are_milliseconds(read):
    content = read(json.dumps({"start": [500, 2000], "end": [2000, 3500], "text": ["Heat", "rises."]}), ".sjson")
    assert [segment[1:4] for segment in content.segments] == [("Heat rises.", 0.5, 3.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("WEBVTT\n", "no captions"),
        ("Just some notes.", "not SRT or WebVTT"),
        (srt("[Music]"), "no speech"),
        ('{"start": [1], "end": [2', "not valid JSON"),
        ('{"start": [1, 2], "end": [2], "text": ["a"]}', "one length"),
        ('{"start": [NaN], "end": [2], "text": ["a"]}', "not a number"),
    ],
)
def test_bad_files_name_their_cause(read, text, cause):
    with pytest.raises(UnreadableLecture, match=cause):
        read(text)


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the shared caption samples")
def test_real_transcripts_are_clean_and_in_order():
    paths = [path for folder in ("lecture", "sjson") for path in (SAMPLES / folder).rglob("*")]
    contents = [read_captions(p) for p in paths if p.suffix in CAPTION_SUFFIXES and p.stat().st_size > 100]
    assert len(contents) == 40
    for content in contents:
        assert not re.search(r"[][<>]|&#|[A-Z]{3}:", " ".join(said(content)))
        assert all(0 <= segment.start <= segment.end <= content.duration for segment in content.segments)
