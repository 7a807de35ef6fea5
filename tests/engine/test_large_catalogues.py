"""What a large catalogue does differently, tried on a small one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from studypath import Workspace
from studypath.data import packing
from studypath.data.records import Event, Link, Member, Resource
from studypath.data.sparse import Sparse, best
from studypath.data.terms import Common, Mask, Product, best_of_terms
from studypath.engine import recommender
from studypath.models import SCORERS, counts, ridge
from tests.schools import CATALOGUE, dataset_of, ids, walks, write_tables


def sparse_of(dense):
    return Sparse.from_entries(*dense.nonzero(), dense[dense != 0], dense.shape)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 9999), st.integers(1, 9), st.integers(1, 30), st.integers(0, 12))
def test_the_best_of_terms_are_those_of_their_dense_sum(seed, height, width, count):
    rng = np.random.default_rng(seed)

    def whole_numbers(*shape, density=0.3):
        return (rng.integers(-3, 4, shape) * (rng.random(shape) < density)).astype(np.float32)

    terms = [(Product(sparse_of(whole_numbers(height, 5)), sparse_of(whole_numbers(5, width))), w) for w in (1, 0.5)]
    terms += [(Common(whole_numbers(width, density=1), shares), 2) for shares in (None, rng.random(height) < 0.5)]
    boost = rng.choice([1, 4], width).astype(np.float32)
    public, (opened, closed) = rng.random(width) < 0.7, rng.random((2, height, width)) < 0.2
    dense = np.where((public | opened) & ~closed, 0, -np.inf).astype(np.float32)
    for term, weight in terms:
        term.add_to(dense, weight)
    found = best_of_terms(terms, boost, Mask(public, sparse_of(opened), sparse_of(closed)), count)
    assert_array_equal(found, best(dense * boost, count))


@pytest.mark.parametrize("name", ["linear", "ease"])
def test_regressions_stay_sound_where_counts_are_dropped(name, monkeypatch):
    dataset = dataset_of(**CATALOGUE, events=walks())
    whole = SCORERS[name].fit(dataset).scores(dataset.histories)
    for module, setting, value in [
        (counts, "_FEWEST_COUNTED", 8), (counts, "_COUNTED_ENTRIES", 1), (counts, "PARTITION_STEPS", 100),
        (ridge, "WHOLE_BLOCK", 10),
    ]:  # fmt: skip
        monkeypatch.setattr(module, setting, value)
    dataset = dataset_of(**CATALOGUE, events=walks())
    bounded = SCORERS[name].fit(dataset).scores(dataset.histories)
    assert 0 < np.linalg.norm(bounded - whole) < 0.5 * np.linalg.norm(whole)


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(recommender, "LARGE_CATALOGUE", 10)
    monkeypatch.setattr(packing, "LONG_LIST", 10)
    members = [Member("learner-1", "chess", "learner"), Member("only-enrolled", "chess", "learner")]
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE, members=members, events=walks()))
        school.build()
        yield school


def add_lessons(school, folder):
    resources = [Resource("algebra6", "video", "Algebra Fa", position=5, tags=("fresh", "algebra"))]
    resources += [Resource("openings", "video", "French Af again")]
    links = [Link("algebra6", "part_of", "algebra"), Link("algebra6", "teaches", "rings")]
    school.ingest(write_tables(folder, resources=resources, links=links, events=[Event("ann", "algebra6")]))


def test_all_lists_equal_single_ones_after_edits_searches_and_statements(large, tmp_path):
    add_lessons(large, tmp_path / "more")
    large.hide("biology2")
    large.record("learner-2", query="geology")
    large.record("searcher", query="algebra again")
    large.mark("learner-3", "idea of history", known=False)
    large.mark("ann", "rings")
    lists = large.recommend_all(k=7)
    for learner in ("learner-1", "learner-2", "learner-3", "learner-4", "only-enrolled", "searcher", "ann"):
        alone, own = large.recommend(learner, k=7), lists.filter(learner=learner)
        assert own["resource"].to_list() == ids(alone)
        assert_allclose(own["score"], [item.score for item in alone], rtol=1e-3)
        assert all(item.reasons for item in alone)


def test_a_new_lesson_follows_its_syllabus_at_once_and_its_text_after_an_update(large, tmp_path):
    add_lessons(large, tmp_path / "more")
    assert "algebra6" in ids(large.recommend(history=["algebra4", "algebra5"], k=5))
    assert ids(large.similar("openings", k=1)) != ["french1"]
    assert large.update().why_built is None
    assert ids(large.similar("openings", k=1)) == ["french1"]
