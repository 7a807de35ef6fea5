import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.data.stored_lists import StoredList, encoded, extended, index_of


def stored(values):
    arrays = encoded(values)
    return StoredList(arrays["list"], arrays["ends"], arrays.get("places"))


@given(st.lists(st.none() | st.text() | st.lists(st.text(), max_size=2), max_size=30))
def test_items_come_back_singly_and_whole(values):
    assert [stored(values)[place] for place in range(-len(values), len(values))] == values + values
    assert stored(values) == values == json.loads(encoded(values)["list"].tobytes())
    assert (stored(values)[1:], stored(values) + ["z"]) == (values[1:], [*values, "z"])  # noqa: RUF005
    with pytest.raises(IndexError):
        stored(values)[len(values)]


def test_a_few_ids_are_found_without_decoding_the_list():
    # The first two have one checksum.
    ids = ["plumless", "buckeroo", "熵", *map(str, range(1000))]
    index = index_of(listed := stored(ids))
    assert [index[id] for id in ids[:4]] == [0, 1, 2, 3]
    assert (index.get("none"), "none" in index, None in index, len(index)) == (None, False, False, len(ids))
    assert "whole" not in vars(listed)
    assert dict(index) == {id: place for place, id in enumerate(ids)}


def test_an_index_is_copied_only_to_grow():
    index = index_of(stored(["a", "b"]))
    assert extended(index, ["b"])[0] is index
    longer, numbers = extended(index, ["c", "a", "c"])
    assert (longer, numbers.tolist(), len(index)) == ({"a": 0, "b": 1, "c": 2}, [2, 0, 2], 2)
