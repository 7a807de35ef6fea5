"""What is kept on disk answers as if it had just been made."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath import Workspace
from studypath.data.records import Link, Resource
from studypath.search import shelves, spellings
from studypath.search.fingerprints import fingerprints, places_of, signatures
from studypath.search.lookups import grouped
from studypath.search.names import nearest, resolve
from tests.schools import ids, write_tables

TEXTS = st.lists(st.text("ab 熵\0\ud800", max_size=4), unique=True, max_size=12)
SYLLABLES = [consonant + vowel for consonant in "bdgklmnprt" for vowel in "aiou"]


def saved(school, name):
    return sorted(path.name for path in (school.folder / "search").glob(f"{name}-*"))


@settings(max_examples=60)
@given(TEXTS, TEXTS)
def test_texts_are_found_by_their_fingerprints(wanted, among):
    found = places_of(fingerprints(wanted), fingerprints(among)).tolist()
    assert found == [among.index(text) if text in among else -1 for text in wanted]


@settings(max_examples=60)
@given(st.lists(st.text("abc熵", min_size=1, max_size=5), min_size=1, max_size=5), st.data())
def test_a_text_has_every_bit_of_a_run_of_its_words(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    whole, part = signatures([" ".join(words), " ".join(words[first : first + 2])]).T
    assert (whole & part == part).all() and part[2]


@settings(max_examples=40)
@given(st.lists(st.integers(0, 5), max_size=20))
def test_grouping_is_a_stable_sort(owners):
    starts, places = grouped(np.array(owners, int), 6)
    assert places.tolist() == np.argsort(owners, kind="stable").tolist()
    assert np.diff(starts).tolist() == [owners.count(owner) for owner in range(6)]


@pytest.fixture
def large(school_of):
    """More names than are shortlisted, and so many that a few edits only amend the index."""
    rng = np.random.default_rng(0)
    names = list(dict.fromkeys(" ".join(map("".join, rng.choice(SYLLABLES, (2, 3)))) for _ in range(1200)))
    resources = [Resource(f"r{n}", "video", f"On {name}", f"It covers {names[n - 1]}.") for n, name in enumerate(names)]
    links = [Link(f"r{n}", "teaches", name) for n, name in enumerate(names)]
    return school_of(build=False, resources=resources, links=links), names


def test_a_shortlist_finds_what_a_scan_of_every_name_finds(large, monkeypatch):
    school, names = large
    typed = [text for name in names[::60] for text in (name[:3] + name[4:], name.split()[1], f"{name}x")]
    shortlisted = [nearest(school._standing(), text, 1) for text in typed]
    monkeypatch.setattr(spellings, "_SHORTLIST", 10 * len(names))
    assert all(shortlisted) and shortlisted == [nearest(school._standing(), text, 1) for text in typed]


def test_edits_amend_the_index_and_answer_as_a_new_one_does(large, tmp_path, monkeypatch):
    school, names = large
    school.query("anything"), resolve(school._standing(), names[0].upper())
    before = saved(school, "*")
    school.edit("r5", title="Volcanic glaciers", description=f"Lava meets ice, as in {names[9]}.")
    school.ingest(write_tables(tmp_path / "more", resources=[Resource("new", "video", "Glaciers of Mars")]))
    school.graph_editor.rename(names[7], "zugzwang")
    texts = "glacier", "volcanik glaciers", "lava", names[5], names[9], "zugzwang", "what teaches zugzwang", "glac"

    def answers(school):
        return [[(hit.resource, hit.text, hit.why) for hit in school.query(text, k=2)] for text in texts]

    amended = answers(school)
    assert school.path("Volcanic glacier").goals == ["r5"]
    assert set(ids(school.query("glacier"))[:2]) == {"r5", "new"} and ids(school.query("zugzwang"))[0] == "r7"
    assert saved(school, "*") == before
    monkeypatch.setattr(shelves, "MOST_AMENDED", 0)
    with Workspace(school.folder) as again:
        fresh = answers(again)
    assert saved(school, "*") != before
    # Hits with none of the words come from the topics, which a new index fits afresh.
    assert [[hit for hit in one if "topic" not in str(hit[2])] for one in amended] == [
        [hit for hit in one if "topic" not in str(hit[2])] for one in fresh
    ]


def test_damaged_marks_are_made_again(large):
    school, names = large
    node = resolve(school._standing(), names[3].upper())
    (file,) = (school.folder / "search").glob("names-*/arrays.bin")
    file.unlink()
    file.write_bytes(b"damaged")
    with Workspace(school.folder) as again:
        assert resolve(again._standing(), names[3].upper()) == node
    assert not file.exists()
