import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath import Workspace
from studypath.data.records import Edit
from studypath.graph.edits import Verdicts
from studypath.graph.music import music_graph
from studypath.graph.music.performance import performance_of
from studypath.music.alignment.people import pairs_of_people, parse_name
from studypath.music.alignment.timing import carried, follow
from studypath.music.lyrics.stanzas import Line, Stanza
from tests.music.takes import OTHER, recorded, song
from tests.music.tunes import ODE, written


def verdict(one, other, *others):
    names = [parse_name(name) for name in (one, other, *others)]
    found = [sure for *pair, sure in pairs_of_people(names) if set(pair) == set(names[:2])]
    return "same" if names[0] == names[1] or any(found) else "doubtful" if found else "apart"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("J. S. Bach", "Johann Sebastian Bach", "C. P. E. Bach"), "same"),
        (("Bach, Johann Sebastian (1685-1750)", "Johann Sebastian Bach"), "same"),
        (("JS Bach", "Bach J.S."), "same"),
        (("Beethoven, Ludwig van", "L. van Beethoven"), "same"),
        (("Antonín Dvořák", "ANTONIN DVORAK"), "same"),
        (("Franz Schubert", "Franz Peter Schubert"), "same"),
        (("C. P. E. Bach", "Johann Sebastian Bach"), "apart"),
        (("J. C. Bach", "J. S. Bach"), "apart"),
        (("Clara Schumann", "Robert Schumann"), "apart"),
        (("Johann Strauss I", "Johann Strauss II"), "apart"),
        (("Franz Schubert", "Christian Schubart"), "apart"),
        (("Bach", "Johann Sebastian Bach"), "doubtful"),
        (("J. C. Bach", "Johann Christian Bach", "Johann Christoph Bach"), "doubtful"),
        (("Pyotr Tchaikovsky", "P. Tschaikowski"), "doubtful"),
    ],
)
def test_names(names, expected):
    assert verdict(*names) == expected


def tune(seed):
    return np.eye(12, dtype=np.float32)[
        np.random.default_rng(seed).choice([0, 0, 0, 2, 4, 4, 5, 7, 7, 9, 11], 40)
    ].repeat(3, axis=0)


@given(st.integers(0, 11), st.floats(0.6, 1.7), st.integers(0, 99))
@settings(max_examples=15)
def test_a_performance_is_followed_in_any_key_and_tempo(shift, pace, seed):
    frames = np.arange(0, 120, pace).astype(int)
    course = follow(np.roll(tune(seed)[frames], shift, axis=1), tune(seed))
    assert course.follows
    assert np.median(abs(course.written - frames / 5)) <= 0.4


def test_each_pass_sings_the_next_verse():
    verses = [Stanza([Line("one", 3, 9)], "verse"), Stanza([Line("two", 3, 9)], "verse")]
    timed = carried(verses, follow(np.tile(tune(0), (2, 1)), tune(0)))
    assert [one.lines[0][:2] for one in timed] == [
        ("one", pytest.approx(3, abs=0.7)),
        ("two", pytest.approx(27, abs=0.7)),
    ]


@pytest.fixture
def folder(tmp_path):
    pytest.importorskip("av")
    folder = tmp_path / "songs"
    score = song(folder / "river.musicxml", title="River Song", composer="J. S. Bach")
    recorded(folder / "River song (live).wav", score, bpm=80, shift=3)
    (folder / "lyrics").mkdir()
    (folder / "lyrics" / "boating.txt").write_text("Down the river sail we now\nPast the shore and past the plough")
    written(folder / "b.musicxml", OTHER, title="Minuet", composer="Bach, Johann Sebastian")
    written(folder / "c.musicxml", ODE, title="Minuet", composer="C. P. E. Bach")
    written(folder / "d.musicxml", ODE, title="Air", composer="Bach")
    written(folder / "e.musicxml", OTHER, title="Reel", composer="Traditional")
    recorded(folder / "air.wav", folder / "e.musicxml")
    return folder


def targets(graph, relation):
    return {fact.source: fact.target for fact in graph.facts if fact.relation == relation}


def test_files_become_works_and_names_people(folder):
    with Workspace(folder.parent / "school") as school:
        school.ingest(folder)
        school.build()
        graph = school.graph()
        heard = performance_of(school._store, graph, "songs/river-song-live")
    composers = targets(graph, "composed_by")
    assert heard.versions == ["songs/lyrics/boating.txt", "songs/river.musicxml"]
    assert composers["songs/b.musicxml"] == composers["songs/river.musicxml"] == composers[heard.resource]
    assert composers["songs/c.musicxml"] != composers["songs/b.musicxml"]
    assert "songs/e.musicxml" not in composers
    assert {fact.triple[::2] for fact in graph.review if fact.relation == "same_as"} == {
        ("person:bach", "person:bach-johann-sebastian"),
        ("person:bach", "person:c-p-e-bach"),
        ("work:songs/air", "work:songs/d.musicxml"),
    }
    # Eight beats to a line, at 80 a minute.
    assert [line["start"] for line in heard.lyrics["stanzas"][0]["lines"]] == pytest.approx([0, 6, 12, 18], abs=1)


def test_verdicts_outlive_rebuilds_and_fuller_names(folder):
    with Workspace(folder.parent / "school") as school:
        school.ingest(folder)
        school.build()
        school.graph_editor.confirm("work:songs/air", "same_as", "work:songs/d.musicxml")
        school.graph_editor.reject("person:bach", "same_as", "person:c-p-e-bach")
        school.build()
        graph = school.graph()
        assert targets(graph, "version_of")["songs/air"] == targets(graph, "version_of")["songs/d.musicxml"]
        assert not [fact for fact in graph.review if "person:c-p-e-bach" in fact.triple]

        school.ingest(written(folder / "f.musicxml", ODE, title="March", composer="Carl Philipp Emanuel Bach"))
        tables = school._store.snapshot().tables
        parting = Edit("reject", "songs/river-song-live", "version_of", "work:songs/river.musicxml")
        music = music_graph(
            tables, list(school.graph().resources.values()), Verdicts.of([*school._store.edits(), parting])
        )
    assert parting.source not in targets(music, "composed_by")
    assert music.nodes["person:c-p-e-bach"].name == "Carl Philipp Emanuel Bach"


def test_style_and_composer_are_learned_from_tags_and_credits(tmp_path):
    chance, rows = np.random.default_rng(0), ["id,kind,file,tags"]
    for number in range(40):
        stepwise, labelled = number % 2, number < 30
        steps = chance.choice([-1, 1] if stepwise else [-4, -2, 2, 4], 64).cumsum() % 14
        notes = [f"{'CDEFGAB'[step % 7]}{4 + step // 7}:{1 if stepwise else 0.5}" for step in steps]
        bars = " | ".join(" ".join(bar) for bar in np.reshape(notes, (-1, 4 if stepwise else 8)))
        written(tmp_path / "in" / f"{number}.xml", bars, composer=("Ann Leap", "Sam Step")[stepwise] * labelled)
        rows.append(f"p{number},piece,{number}.xml,{('jazz', 'style:chant')[stepwise] * labelled}")
    (tmp_path / "in" / "resources.csv").write_text("\n".join(rows))
    with Workspace(tmp_path / "school") as school:
        school.ingest(tmp_path / "in")
        school.build()
        likely, styles = targets(school.graph(), "likely_by"), targets(school.graph(), "in_style")
    assert len(likely) >= 6
    for id, person in likely.items():
        assert (person, styles[id]) == [("person:ann-leap", "style:jazz"), ("person:sam-step", "style:chant")][
            int(id[1:]) % 2
        ]
