import numpy as np
import pytest

from studypath.data.records import Edit
from studypath.data.segments import Segment
from studypath.data.tables import SEGMENTS, Tables
from studypath.errors import StudypathError
from studypath.graph.facts import Concept, Evidence, Fact
from tests.schools import store_inferred
from tests.store.frames import add

SLIDES = [Segment("title", "梯度", page=1), Segment("speech", "A slope.", 0.1, 2.5, 1, "defines", 0.7, "a.jpg")]


def replace_segments(store, resource, segments):
    with store.writing() as writer:
        return writer.replace_segments(resource, segments)


def test_segments_come_back_in_order(store):
    assert store.snapshot().tables.segments.schema == Tables().segments.schema == SEGMENTS
    assert SEGMENTS.names() == ["resource", *Segment._fields]
    replace_segments(store, "a", SLIDES[:1])
    replace_segments(store, "b", SLIDES[1:])
    replace_segments(store, "a", SLIDES)
    assert (store.segments("a"), store.segments("unknown")) == (SLIDES, [])
    assert store.snapshot().tables.segments.rows() == [("b", *SLIDES[1]), ("a", *SLIDES[0]), ("a", *SLIDES[1])]


def test_only_changed_segments_move_a_revision(store):
    add(store, "resources", id=["a", "b"], kind=["video", "video"])
    assert replace_segments(store, "a", SLIDES)
    revision = store.head().revision
    assert not replace_segments(store, "a", SLIDES)
    assert store.head().revision == revision
    assert replace_segments(store, "a", [])
    assert [resource.id for resource in store.changes(revision).resources] == ["a"]


def test_edits_and_listed_concepts_keep_their_order(store):
    edits = [Edit("reject", "b", "teaches", "c"), Edit("rename", "a", name="Slope"), Edit("reject", "b")]
    for edit in edits:
        store.add_edit(edit)
    add(store, "concepts", id=["z", "a"], name=["Z", "A"], aliases=[["zed"], None])
    assert store.edits() == edits
    assert store.concepts() == [("z", "Z", None, ["zed"]), ("a", "A", None, [])]


def test_inferred_rows_are_replaced_whole_or_not_at_all(store):
    assert store.inferred() == ([], [])
    store_inferred(store, [Concept("old", "Old")], [Fact("r", "mentions", "old")])
    evidence = (Evidence("r", "speech", "梯度", 1.5, np.int64(2)),)
    facts = [Fact("r", "teaches", "g", np.float32(0.5), "inferred", evidence)]
    store_inferred(store, [Concept("g", "Gradient", ("grad",))], facts)
    with pytest.raises(StudypathError):
        store_inferred(store, [], [Fact(None, "teaches", "g")])
    assert store.inferred() == (
        [("g", "Gradient", ["grad"], "concept", None, 1.0, "authored")],
        [("r", "teaches", "g", 0.5, "inferred", [["r", "speech", "梯度", 1.5, 2, None]])],
    )
    assert store.head().revision == 0
