import shutil
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from studypath import Workspace
from studypath.data.records import Event, Link, Member, Resource
from studypath.data.tables import SCHEMAS
from studypath.errors import StudypathError
from studypath.readers.recbole.tokens import escaped, unescaped
from tests.schools import ids

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "formats" / "recbole"
INTER = "user_id:token item_id:token"


@pytest.fixture
def load(tmp_path):
    """Ingests files that are written with spaces for tabs and underscores, in values, for spaces."""
    with Workspace(tmp_path / "workspace") as school:

        def load(**files):
            for suffix, (header, *rows) in files.items():
                path = tmp_path / "set" / f"set.{suffix.replace('_', '.')}"
                path.parent.mkdir(exist_ok=True)
                lines = [header.replace(" ", "\t"), *(row.replace(" ", "\t").replace("_", " ") for row in rows)]
                path.write_text("\n".join(lines), encoding="utf-8")
            return school, school.ingest(tmp_path / "set"), tables_in(school)

        yield load


def tables_in(school):
    return school._store.snapshot().tables


def test_items_take_their_entities_places_and_all_can_be_recommended(load):
    school, report, tables = load(
        inter=[
            f"{INTER} rating:float timestamp:float",
            "u 007 5 44000",
            "u 7 4 1700000000000",
            "v 8 3 45000",
            " 8 1 1",
        ],
        item=[
            "item_id:token movie_title:token_seq class:token_seq",
            "007 Dr_No Spy_Drama",
            "7 Seven ",
            "8 Eight A,_B_C",
        ],
        kg=["head_id:token tail_id:token relation_id:token", "m1 7 by"],
        link=["item_id:token entity_id:token", "007 m1", "8 gone"],
        user=["user_id:token age:float", "u 30"],
    )
    assert tables.events.select("resource", "time", "action").rows() == [
        ("007", 44000, "rate"),
        ("7", 1.7e9, "rate"),
        ("8", 45000, "rate"),
    ]
    assert tables.resources.select("title", "tags").rows()[::2] == [
        ("Dr No", ["Spy", "Drama"]),
        ("Eight", ["A", "B C"]),
    ]
    assert tables.links.select("source", "relation", "target").rows() == [("007", "by", "entity:7")]
    assert [(one.line, one.cause) for one in report.rejections] == [(5, "learner is missing")]
    assert "attributes" in report.skipped[0].reason
    assert "all the same: 1, such as 7." in (notes := " ".join(report.notes)) and "have: 1, such as gone." in notes
    school.build()
    assert set(ids(school.recommend("newcomer"))) == {"007", "7", "8"}


def test_items_that_share_an_entity_are_both_linked_to_it(load):
    links = load(
        kg=["head_id:token relation_id:token tail_id:token", "e by f"],
        link=["item_id:token entity_id:token", "a e", "b e"],
    )[2].links
    assert [row[:3] for row in links.rows()] == [("e", "by", "f"), ("a", "same_as", "e"), ("b", "same_as", "e")]


def test_labels_become_clicks_and_dismissals_unless_there_is_an_action(load, read):
    assert load(inter=[f"{INTER} label:float", "u a 1.0", "u b 0"])[2].events["action"].to_list() == [
        "click",
        "dismiss",
    ]
    assert read("user,item,clicked\nu,a,TRUE\nu,b,-1\nu,c,banner")["action"] == ["click", "dismiss", "view"]
    assert read("user,item,action,label\nu,a,watch,0").remarks.unknown_columns == ["label"]


def test_a_split_set_is_not_split_again_and_its_histories_are_whole(load, tmp_path):
    header = f"{INTER} item_id_list:token_seq"
    files = {
        "test_inter": [header, "u d a_b_c", "w b d_a"],
        "train_inter": [header, "u b a", "v d c"],
        "valid_inter": [header, "u c a_b"],
    }
    school, _, tables = load(**files)
    assert dict(tables.events.group_by("learner").agg(pl.col("resource").str.join()).rows()) == {
        "u": "abcd",
        "v": "cd",
        "w": "dab",
    }
    found = school.evaluate("popularity")
    assert (found.split, found.counts["answers"], found.counts["training_events"]) == ("given", 2, 7)
    assert load(**files)[1].accepted == 0

    assert [path.name for path in school.research.export(tmp_path / "out")][:3] == [
        f"out.{part}.inter" for part in ("train", "valid", "test")
    ]
    with Workspace(tmp_path / "again") as again:
        again.ingest(tmp_path / "out")
        assert_frame_equal(tables_in(again).events, tables.events, check_row_order=False)


def test_a_round_trip_loses_nothing(school_of, tmp_path):
    title = '"Quoted"\tand 100% on\ntwo lines'
    school = school_of(
        build=False,
        resources=[
            Resource("[PAD]", "course", title, level="NA", duration=1.234, opens=1.7e9, tags=("a b", "c, d", "数")),
            Resource("studypath:%20", "video", description='12" long', position=2, visible=False),
        ],
        concepts=[("nan", "Not a number", None, ("None", "x y"))],
        links=[Link("studypath:%20", "part_of", "[PAD]"), Link("[PAD]", "teaches", "nan", 0.5, "g")],
        members=[Member("null", "[PAD]", "teacher")],
        events=[
            *[Event("007", "[PAD]", 1700000000.123456, "watch", 0.25)] * 2,
            Event("007", None, action="search", query="a\tb"),
            Event("NA", "unlisted", action="dismiss", score=3, id="e1"),
        ],
    )
    written = school.research.export(tmp_path / "out")
    for path, rows in written.items():
        lines = path.read_text(encoding="utf-8").splitlines()
        assert len(lines) == rows + 1 and len({line.count("\t") for line in lines}) == 1
        assert not {"[PAD]", "NA", "nan", "null"} & {cell for line in lines for cell in line.split("\t")}
    with Workspace(tmp_path / "again") as again:
        assert not again.ingest(tmp_path / "out").rejected
        for table in SCHEMAS:
            assert_frame_equal(getattr(tables_in(again), table), getattr(tables_in(school), table), check_exact=True)

    shutil.copy(tmp_path / "out" / "out.inter", tmp_path / "out" / "out.test.inter")
    with pytest.raises(StudypathError, match="would be read as a part"):
        school.research.export(tmp_path / "out")


@given(st.text(st.sampled_from('a%20 \t\n"é,\xa0'), min_size=1), st.booleans())
def test_any_text_survives_as_one_token(text, in_sequence):
    token = escaped(pl.Series([text]), in_sequence)
    assert unescaped(token).item() == text and token.item().strip() == token.item()
    assert not set(token.item()) & set(" \t\n," if in_sequence else "\t\n")


def test_other_programs_files_are_skipped_and_a_broken_header_is_named(load):
    report = load(inter=[INTER, "u a"], link=["[Match]", "Name=eth0"])[1]
    assert [one.reason for one in report.skipped] == ["not a table or lecture by its name"]
    with pytest.raises(StudypathError, match=r"set\.inter has no 'learner' column"):
        load(inter=["who:token item_id:token", "u a"])


@pytest.mark.skipif(not SAMPLES.exists(), reason="RecBole's sample files are absent")
@pytest.mark.parametrize(
    ("name", "events", "links"),
    [
        ("filter_nan_user_or_item", 1, 0),
        ("kg_remap_id", 4, 4),
        ("seq_benchmark", 18, 0),
        ("ui_feat_preparation_and_fill_nan", 4, 0),
    ],
)
def test_recboles_own_samples(name, events, links, tmp_path):
    with Workspace(tmp_path) as school:
        school.ingest(SAMPLES / name)
        assert (len(tables_in(school).events), len(tables_in(school).links)) == (events, links)


@pytest.mark.parametrize(
    "files",
    [
        {"item": ["```text", "item_id:token", "1", "```"]},
        {"inter": [f"```{INTER}", "u 1```"]},
        {"inter": ["Here:", "", "~~~", INTER, "u 1", "~~~"]},
    ],
)
def test_a_file_in_a_markdown_fence_is_refused(load, files):
    with pytest.raises(StudypathError, match=r"set\.\w+ is wrapped in a Markdown code fence"):
        load(**files)
