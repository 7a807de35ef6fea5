import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.catalogue import Catalogue
from studypath.data.graph import Graph
from studypath.data.packing import pack, unpack
from studypath.data.records import Link, Resource
from tests.schools import videos

PAIRS = st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda pair: pair[0] < pair[1]), max_size=10)


@settings(max_examples=50)
@given(PAIRS, st.lists(st.booleans(), min_size=7, max_size=7))
def test_wholes_and_reachability_follow_part_of_to_any_depth(pairs, passable):
    catalogue = Catalogue().updated(videos(7), [Link(f"v{part}", "part_of", f"v{whole}") for part, whole in pairs])

    def parents(node):
        return [whole for part, whole in pairs if part == node]

    def above(node):
        return set(parents(node)).union(*map(above, parents(node)))

    def reachable(node):
        return not parents(node) or any(passable[whole] and reachable(whole) for whole in parents(node))

    assert [set(catalogue.wholes.row(node)) for node in range(7)] == list(map(above, range(7)))
    assert catalogue.reachable(np.array(passable)).tolist() == list(map(reachable, range(7)))


def test_an_update_keeps_numbers_and_leaves_the_old_catalogue_alone():
    old = Catalogue().updated(videos(2), [Link("v0", "teaches", "sql", 1)])
    new = old.updated([Resource("late"), Resource("v0", "quiz", visible=False)], [Link("v0", "teaches", "sql", 3)])
    assert (new.ids, new.kinds[0], new.visible.tolist()) == (["v0", "v1", "late"], "quiz", [False, True, True])
    assert (old.ids, old.kinds[0], old.visible.tolist()) == (["v0", "v1"], "video", [True, True])
    assert (old.graph.weight.tolist(), new.graph.weight.tolist()) == ([1], [3])


def test_unpacking_rebuilds_only_the_classes_that_are_allowed():
    arrays, layout = pack(Graph(["数据"]))
    assert unpack(arrays, layout, [Graph]).nodes == ["数据"]
    with pytest.raises(KeyError):
        unpack(arrays, layout, [Catalogue])


EDITED = st.fixed_dictionaries(
    {
        "id": st.sampled_from("abcd"),
        "kind": st.sampled_from(["video", "course"]),
        "title": st.sampled_from([None, "T"]),
        "duration": st.sampled_from([None, 5.0, 9.0]),
        "visible": st.booleans(),
        "tags": st.sampled_from([(), ("x",)]),
    }
).map(lambda fields: Resource(**fields))
LINKED = st.builds(
    Link, st.sampled_from("ab"), st.sampled_from(["part_of", "teaches"]), st.sampled_from("cdz"),
    st.sampled_from([None, 2.0]), st.sampled_from([None, "g"]),
)  # fmt: skip
CHANGES = st.tuples(st.lists(EDITED, max_size=3), st.lists(LINKED, max_size=3))


@settings(max_examples=60)
@given(CHANGES, CHANGES)
def test_an_edit_gives_what_starting_afresh_does(first, second):
    def described(catalogue):
        graph = catalogue.graph
        links = zip(graph.source, graph.relation, graph.target, graph.weight, graph.group, strict=True)
        return (
            [(graph.nodes[a], graph.relations[r], graph.nodes[b], weight, group) for a, r, b, weight, group in links],
            [catalogue.wholes.row(number) for number in range(len(catalogue))],
            [graph.nodes[node] for node in catalogue.nodes],
            (dict(catalogue.index), catalogue.titles, catalogue.tagged, catalogue.courses.tolist()),
        )

    old = Catalogue().updated(*first)
    before = described(old)
    assert described(old.updated(*second)) == described(Catalogue().updated(first[0] + second[0], first[1] + second[1]))
    assert described(old) == before


def test_an_edit_shares_what_it_leaves_alone():
    old = Catalogue().updated(videos(2), [Link("v0", "part_of", "v1")])
    new = old.updated([videos(2)[0]._replace(title="Another")])
    assert new.graph is old.graph and new.wholes is old.wholes and new.kinds is old.kinds
    assert old.updated([]) is old
