import pytest

from studypath.data.segments import UnreadableLecture
from studypath.music.lyrics import is_lyrics
from studypath.music.lyrics.content import read_lyrics
from studypath.music.scores.content import read_score
from tests.music.takes import song

FIRST = "The moon is on the meadow\nThe stars are in the stream"
SECOND = "My mother waits at evening\nBeside the garden tree"
CHORUS = "I weep for you, my darling\nMy lonely heart is sore"
PLAIN = f"Evening Song\n\n{FIRST}\n\n{CHORUS}\n\n{SECOND}\n\n{CHORUS}\n"


def read(tmp_path, text, name="a.txt", encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding=encoding)
    return read_lyrics(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [PLAIN, f"{FIRST}\n{CHORUS}\n{SECOND}\n{CHORUS}", f"[Verse 1]\n{FIRST}\nChorus:\n{CHORUS}\n\n{SECOND}\n\n(Chorus)"],
    ids=["stanzas", "unbroken", "headings"],
)
def test_the_chorus_is_found(tmp_path, text):
    stanzas = read(tmp_path, text).traits["lyrics"]["stanzas"]
    assert [stanza["role"] for stanza in stanzas] == ["verse", "chorus"] * 2
    assert "\n".join(line[0] for line in stanzas[-1]["lines"]) == CHORUS


@pytest.mark.parametrize(
    ("text", "language", "themes", "emotion"),
    [
        (PLAIN, "en", ["nature", "night", "love"], "sadness"),
        ("月亮照在小河上\n星星陪我入梦乡\n孤独的人流着泪\n夜里伤心望远方", "zh", ["night"], "sadness"),
        ("Ich wandre froh die Straße\nund lache in die Ferne\nDie Reise ist mein Glück", "de", ["journey"], "joy"),
    ],
)
def test_themes_and_emotion(tmp_path, text, language, themes, emotion):
    lyrics = read(tmp_path, text).traits["lyrics"]
    assert (lyrics["language"], lyrics["themes"], lyrics["emotion"]["name"]) == (language, themes, emotion)


@pytest.mark.parametrize(
    "text", ["I am not happy and I never smile", "我不快乐\n也不再欢笑吗", "Pain doré, sad lune, joie du soir"]
)
def test_denied_words_and_other_languages_give_no_emotion(tmp_path, text):
    assert read(tmp_path, text).traits["lyrics"]["emotion"] is None


def test_the_summary_is_the_lines_that_come_back(tmp_path):
    content = read(tmp_path, PLAIN)
    assert (content.title, content.traits["lyrics"]["summary"]) == ("Evening Song", CHORUS.splitlines())


def test_lrc_gives_times_with_repeats_and_offset(tmp_path):
    text = "[ti:小河]\r\n[offset:+500]\r\n[00:00.00]作曲：李明\r\n"
    text += "[00:10.50][01:02.5]<00:10.50>小河流水\r\n[00:14]月亮出来\r\n[00:18]"
    content = read(tmp_path, text, "a.lrc", "utf-16")
    assert [segment[1:3] for segment in content.segments[:-1]] == [
        ("小河流水", 10),
        ("月亮出来", 13.5),
        ("小河流水", 62),
    ]
    assert (content.title, content.segments[1].end) == ("小河", 17.5)
    assert content.traits["findings"][0][:3] == ["composed_by", "person", "李明"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[ti:A]\n[00:01.00]", "no lyrics"), ("la\0la\0\0\1", "binary"), ("[00:01]" * 6000 + "la", "limit")],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(UnreadableLecture, match=cause):
        read(tmp_path, text, "a.lrc")


def test_a_score_gives_lines_with_their_seconds(tmp_path):
    content = read_score(song(tmp_path / "a.musicxml"))
    assert content.segments[1][:4] == ("lyrics", "Down the river sail we now,", 0, 4)
    assert content.traits["lyrics"]["themes"][0] == "water"
    assert content.segments[-1].text.startswith("Its words are about water")


def test_only_texts_that_show_it_are_lyrics(tmp_path):
    transcript = "Today we study trees.\nA tree has a root.\n\nIt has leaves too.\nThat is all."
    texts = {"poem": PLAIN, "song": PLAIN, "talk": transcript, "x lyrics": "la", "hymn": f"{FIRST}\nChorus\n{CHORUS}"}
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    for name in ("song.mp3", "talk.mp3"):
        (tmp_path / name).touch()
    assert [name for name in texts if is_lyrics(tmp_path / f"{name}.txt")] == ["song", "x lyrics", "hymn"]
