import pytest

from studypath.data.records import UNLISTED_KIND, Event, Link, Member, Resource
from studypath.data.tables import SCHEMAS
from studypath.errors import StudypathError
from studypath.store import Added, Changes, Head
from tests.store.frames import add, add_events, events_frame, frame


def resources(store):
    return store.changes(0).resources


def test_a_new_store_is_empty(store):
    snapshot = store.snapshot()
    for table, schema in SCHEMAS.items():
        assert getattr(snapshot.tables, table).schema == schema
        assert getattr(snapshot.tables, table).is_empty()
    assert store.head() == Head(0, None)
    assert store.changes(0) == Changes(0, [], [], [])


@pytest.mark.parametrize("table", ["resources", "concepts", "links", "members"])
def test_an_empty_chunk_changes_nothing(store, table):
    assert add(store, table, **{name: [] for name in SCHEMAS[table]}) == Added(0, 0, 0)
    assert store.head().revision == 0


def test_every_field_of_a_resource_comes_back(store):
    full = Resource(
        "a", "video", "标题", "d", "r", "u", "f", 0.1, "easy", 2.0, False, 3.0, 4.0, ("x", 'y"\\,'), 5.0, 6.0
    )
    columns = {name: [value] for name, value in full._asdict().items()}
    assert add(store, "resources", **columns) == Added(1, 0, 0)
    assert add(store, "resources", **columns) == Added(0, 0, 1)
    assert resources(store) == [full]
    assert resources(store)[0].visible is False
    assert store.snapshot().tables.resources.equals(frame("resources", **columns))


def test_an_update_touches_only_the_columns_of_its_file(store):
    add(store, "resources", id=["a"], kind=["video"], title=["Old"], level=["easy"], tags=[["x"]], visible=[False])
    assert add(store, "resources", id=["a"], kind=["video"], title=["New"], tags=[None]) == Added(0, 1, 0)
    assert resources(store) == [Resource("a", "video", "New", level="easy", visible=False)]


def test_an_empty_visible_cell_shows_a_new_resource_but_does_not_unhide(store):
    add(store, "resources", id=["a"], kind=["video"], visible=[False])
    assert add(store, "resources", id=["a", "b"], kind=["video"] * 2, visible=[None, None]) == Added(1, 0, 1)
    assert [resource.visible for resource in resources(store)] == [False, True]


def test_not_a_number_is_stored_as_unknown(store):
    add(store, "resources", id=["a"], duration=[float("nan")])
    assert add(store, "resources", id=["a"], duration=[float("nan")]) == Added(0, 0, 1)
    assert resources(store)[0].duration is None


@pytest.mark.parametrize("chunk_rows", [1, 2, 4])
def test_the_later_of_two_rows_wins_and_the_file_again_changes_nothing(store, chunk_rows):
    file = frame("resources", id=["a", "b", "a", "a"], kind=["video"] * 4, title=["1", "2", "3", "4"])

    def ingest():
        with store.writing() as writer:
            counts = [writer.add("resources", chunk) for chunk in file.iter_slices(chunk_rows)]
        return Added(*map(sum, zip(*counts, strict=True)))

    assert ingest().new == 2
    revision = store.head().revision
    assert ingest() == Added(0, 0, 4)
    assert [(resource.id, resource.title) for resource in resources(store)] == [("a", "4"), ("b", "2")]
    assert store.head().revision == revision
    store.edit_resource("b", title="edited")
    assert [resource.id for resource in store.changes(revision).resources] == ["b"]


def test_unlisted_resources_come_last_until_a_file_gives_them_a_place(store):
    with store.writing() as writer:
        writer.add("events", events_frame([Event("u", "x"), Event("u", "c"), Event("u", "b")]))
        writer.add("members", frame("members", learner=["u"], resource=["y"], role=["learner"]))
        writer.add("resources", frame("resources", id=["a"], kind=["video"]))
        assert writer.unlisted() == ["x", "c", "b", "y"]
    store.edit_resource("c", visible=False)
    assert resources(store)[2] == Resource("c", UNLISTED_KIND, visible=False)
    revision = store.head().revision

    assert add(store, "resources", id=["b", "n", "c"], kind=[UNLISTED_KIND, "video", "video"]) == Added(3, 0, 0)
    assert store.snapshot().tables.resources["id"].to_list() == ["a", "b", "n", "c", "x", "y"]
    assert store.changes(revision).resources == [
        Resource("b"),
        Resource("n", "video"),
        Resource("c", "video", visible=False),
    ]
    assert [event.resource for event in store.activity("u").events] == ["x", "c", "b"]


def test_concepts_update_like_resources(store):
    add(store, "concepts", id=["k", "j"], name=["Tree", "Heap"], aliases=[["树"], None])
    assert add(store, "concepts", id=["j", "k"], name=["Heap", "B-tree"]) == Added(0, 1, 1)
    assert store.snapshot().tables.concepts.rows() == [("k", "B-tree", None, ["树"]), ("j", "Heap", None, [])]


def test_a_link_is_its_source_relation_and_target(store):
    ends = {"source": ["b", "a", "a"], "relation": ["part_of", "part_of", "teaches"], "target": ["c"] * 3}
    assert add(store, "links", **ends) == Added(3, 0, 0)
    revision = store.head().revision
    assert add(store, "links", **ends, weight=[None, 0.5, None], group=[None, "g", None]) == Added(0, 1, 2)
    assert store.changes(revision).links == [Link("a", "part_of", "c", 0.5, "g")]
    assert store.snapshot().tables.links.rows() == store.changes(0).links
    with store.writing() as writer:
        writer.add("links", frame("links", source=["0"], relation=["part_of"], target=["c"]))
        assert writer.links("part_of") == [("b", "c"), ("a", "c"), ("0", "c")]
        assert writer.unlisted() == []


def test_only_members_who_are_learners_close_a_course(store):
    add(store, "members", learner=["u", "u", "t"], resource=["c", "b", "a"], role=["learner", "learner", "teacher"])
    revision = store.head().revision
    assert store.changes(revision) == Changes(revision, [], [], ["c", "b"])
    assert add(store, "members", learner=["u", "u"], resource=["c", "b"], role=["teacher", "learner"]) == Added(0, 1, 1)
    assert store.changes(revision) == Changes(revision + 1, [], [], ["b"])
    assert store.activity("u").memberships == [Member("u", "c", "teacher"), Member("u", "b")]
    assert store.snapshot().tables.members.rows() == [
        ("u", "c", "teacher"),
        ("u", "b", "learner"),
        ("t", "a", "teacher"),
    ]


def test_the_revision_moves_only_when_the_catalogue_changes(store):
    add(store, "resources", id=["a"], kind=["video"])
    add(store, "resources", id=["a"], kind=["video"])
    add_events(store, [Event("u", "a")])
    store.record([Event("v", "a")])
    store.edit_resource("a", visible=True)
    assert store.head().revision == store.snapshot().revision == 1
    store.record([Event("u", "unheard of")])
    assert store.changes(1) == Changes(2, [Resource("unheard of")], [], [])


def test_editing_sets_and_clears_fields(store):
    add(store, "resources", id=["a"], kind=["video"], title=["T"], level=["easy"])
    store.edit_resource("a", visible=False, tags=("x", "y"), level=None, end=3)
    assert store.changes(1).resources == [Resource("a", "video", "T", visible=False, tags=("x", "y"), end=3.0)]


@pytest.mark.parametrize(
    ("id", "fields", "message"),
    [
        ("b", {"visible": False}, "no resource with the id 'b'"),
        ("a", {"colour": "red"}, "'colour' cannot be edited"),
        ("a", {"id": "b"}, "'id' cannot be edited"),
        ("a", {"tags": "python"}, "list of texts"),
        ("a", {"visible": "no"}, "True or False"),
        ("a", {"duration": "long"}, "a number"),
        ("a", {"title": 7}, "text"),
    ],
)
def test_a_bad_edit_is_refused(store, id, fields, message):
    add(store, "resources", id=["a"], kind=["video"])
    with pytest.raises(StudypathError, match=message):
        store.edit_resource(id, **fields)
    assert store.changes(0) == Changes(1, [Resource("a", "video")], [], [])
