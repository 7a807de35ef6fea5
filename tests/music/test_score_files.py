from pathlib import Path

import pytest

from studypath.data.segments import UnreadableLecture
from studypath.demo.notation import musicxml
from studypath.music.scores import draft, is_score, markup, parse_score
from studypath.music.scores.analysis import analyse_file
from studypath.music.scores.lines import sung_words
from tests.music.tunes import JIG, ODE, midi, written, zipped

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "media" / "scores"

MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead><title>Air<titlePart>draft</titlePart></title>
<composer><persName>Ann Lee</persName></composer></meiHead><music><body><mdiv><score>
<scoreDef meter.count="2" meter.unit="4" keysig="1s"><staffGrp><staffDef n="1" label="Oboe"/></staffGrp></scoreDef>
<measure n="1"><staff n="1"><layer>
<note pname="f" oct="4" dur="8"><verse n="1"><syl wordpos="i">Hel</syl></verse></note>
<note pname="a" oct="4" dur="8" grace="acc"/><note pname="c" oct="5" dur="8" accid="s"><syl>lo</syl></note>
<app><lem><note pname="c" oct="5" dur="4" tie="i"/></lem><rdg><note pname="d" oct="5" dur="4"/></rdg></app>
</layer></staff></measure>
<measure n="2"><staff n="1"><layer><note pname="c" oct="5" dur="4" tie="t"/><tuplet num="3" numbase="2">
<chord dur="8"><note pname="g" oct="4"/><note pname="b" oct="4"/></chord><rest dur="8"/>
<note pname="f" oct="4" dur="8" accid="n"/></tuplet></layer></staff></measure></score></mdiv></body></music></mei>"""


def notes_of(path):
    return [(round(note.onset, 2), round(note.length, 2), note.pitch) for note in parse_score(path).notes]


def test_musicxml_joins_ties_and_keeps_chords_together(tmp_path):
    path = written(tmp_path / "a.musicxml", "C4:2 r:1 E4+G4~ | E4+G4 Bb3:3")
    assert notes_of(path) == [(0, 2, 60), (3, 2, 64), (3, 2, 67), (5, 3, 58)]


def test_every_wrapping_of_musicxml_reads_alike(tmp_path):
    plain = written(tmp_path / "a.xml", ODE)
    container = '<container><rootfiles><rootfile full-path="in/b.xml"/></rootfiles></container>'
    members = {"META-INF/container.xml": container, "other.xml": "<no/>", "in/b.xml": plain.read_bytes()}
    (wide := tmp_path / "wide.xml").write_text(plain.read_text().replace("UTF-8", "UTF-16"), "utf-16")
    assert notes_of(zipped(tmp_path / "a.mxl", members)) == notes_of(wide) == notes_of(plain)
    (tmp_path / "feed.xml").write_text("<rss/>")
    assert [is_score(tmp_path / name) for name in ("a.xml", "wide.xml", "feed.xml")] == [True, True, False]


def test_timewise_voices_and_transposing_instruments(tmp_path):
    note = "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>2</duration></note>".format
    (path := tmp_path / "a.xml").write_text(
        "<score-timewise><measure number='1'><part id='P'><attributes><key><fifths>2</fifths></key><transpose>"
        f"<chromatic>-2</chromatic></transpose></attributes>{note('A')}<backup><duration>2</duration></backup>"
        f"{note('D')}</part></measure></score-timewise>"
    )
    assert notes_of(path) == [(0, 2, 60), (0, 2, 67)]
    assert parse_score(path).heading.signature == 0


def test_mei_applies_the_signature_accidentals_ties_and_tuplets(tmp_path):
    (path := tmp_path / "a.mei").write_text(MEI)
    expected = [(0, 0.5, 66), (0.5, 0.5, 73), (1, 2, 73), (3, 0.33, 67), (3, 0.33, 71), (3.67, 0.33, 65)]
    assert notes_of(path) == expected
    found = analyse_file(path)
    assert (found.title, found.composer, found.instruments) == ("Air", "Ann Lee", ["voice", "oboe"])
    assert [word.text for word in sung_words(parse_score(path))] == ["Hello"]


def test_midi_finds_an_upbeat_that_starts_at_zero(tmp_path):
    notes = [(0, 1, 67)] + [(1 + 3 * bar + at, length, 60 + bar) for bar in range(6) for at, length in ((0, 2), (2, 1))]
    meta = ("time_signature", {"numerator": 3}), ("set_tempo", {"tempo": 1_000_000}), ("key_signature", {"key": "Gm"})
    found = analyse_file(midi(tmp_path / "a.mid", notes, *meta))
    assert (found.metres, found.seconds, found.key["signature"]) == ({"3/4": 0}, 19, -2)
    assert "upbeat" in found.features
    assert "syncopation" not in found.features


def test_a_performance_is_given_no_rhythms(tmp_path):
    found = analyse_file(midi(tmp_path / "a.mid", [(0.37 * step, 0.3, 60 + step % 5) for step in range(40)]))
    assert not found.note_values
    assert any("no grid" in doubt for doubt in found.doubts)


def test_syllables_become_words_with_bars_and_seconds(tmp_path):
    path = written(tmp_path / "a.xml", "C4:2 D4~ | D4 E4 | F4:4", words="hal- le- lu now", tempo=120)
    assert sung_words(parse_score(path)) == [("hallelu", 1, 1, 0, 4), ("now", 1, 3, 4, 6)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.musicxml", b"", "empty"),
        ("a.musicxml", musicxml([JIG])[:900], "cut short.*line"),
        ("a.musicxml", b"<html/>", "root is <html>"),
        ("a.musicxml", musicxml(["r:4"]), "no pitched notes"),
        ("a.musicxml", musicxml([JIG]).replace(b">12<", b">nan<"), r"<duration> on line \d+ has 'nan'"),
        ("a.musicxml", musicxml([JIG]).replace(b">G</step", b">H</step"), "no step from A to G"),
        ("a.musicxml", musicxml([JIG]).replace(b">24</div", b">0</div"), "into no parts"),
        ("a.mei", b"<mei><music/></mei>", "no bars"),
        ("a.mxl", b"PK\x03\x04 and no more", "damaged"),
        ("a.mei", b'<!DOCTYPE mei [<!ENTITY e SYSTEM "beside.txt">]><mei>&e;</mei>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableLecture, match=cause):
        parse_score(tmp_path / name)


def test_damaged_and_endless_midi_is_refused(tmp_path):
    path = midi(tmp_path / "a.mid", [(0, 500_000, 60)])
    with pytest.raises(UnreadableLecture, match="20,000 bars"):
        parse_score(path)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(UnreadableLecture, match="cut short"):
        parse_score(path)


def test_a_document_type_is_never_loaded(tmp_path):
    (definition := tmp_path / "score.dtd").write_text("this would not parse")
    doctype = f'?><!DOCTYPE score-partwise SYSTEM "{definition.as_uri()}">'.encode()
    (path := tmp_path / "a.xml").write_bytes(musicxml(["C4:4"]).replace(b"?>", doctype, 1))
    assert notes_of(path) == [(0, 4, 60)]


def test_limits_hold_before_a_score_is_unpacked_or_read(tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "MAX_XML_BYTES", 1_000_000)
    with pytest.raises(UnreadableLecture, match="1 MB of XML"):
        parse_score(zipped(tmp_path / "a.mxl", {"a.xml": b" " * 1_000_001}))
    monkeypatch.setattr(draft, "MAX_NOTES", 10)
    with pytest.raises(UnreadableLecture, match="10 notes"):
        parse_score(written(tmp_path / "a.xml", ODE))


@pytest.mark.skipif(not SAMPLES.exists(), reason="the sample scores are not here")
@pytest.mark.parametrize(
    ("name", "composer", "key", "metre"),
    [
        ("Bach-JS_Ein_feste_Burg.mei", "Johann Sebastian Bach", "D major", "4/4"),
        ("Chopin_Mazurka_Op6_No1.mei", "Frédéric Chopin", "F-sharp minor", "3/4"),
        ("Schubert_Lindenbaum.mei", "Franz Schubert", "F major", "3/4"),
        ("schubert_an_die_musik.mxl", "Franz Schubert", "D major", "2/2"),
        ("schubert_die_forelle.mxl", "Franz Schubert", "D-flat major", "2/4"),
    ],
)
def test_real_scores(name, composer, key, metre):
    found = analyse_file(SAMPLES / name)
    assert (found.composer, found.key["name"], list(found.metres)) == (composer, key, [metre])
