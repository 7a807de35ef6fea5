"""What every scorer must do. A scorer that is added to `SCORERS` or `NEURAL_SCORERS` is tested here."""

import json
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from studypath.data.graph import Graph
from studypath.data.packing import pack, unpack
from studypath.data.records import Event, Link, Resource
from studypath.data.sparse import Sparse
from studypath.models import NEURAL_SCORERS, SCORERS, Edits, counts
from studypath.models.counts import NextSteps
from tests.schools import CATALOGUE, SUBJECTS, dataset_of, histories_of, lessons, taking, videos, walks

IMPERSONAL = {"popularity", "trend", "starts"}
"""Scorers that do not look at which resources a history holds."""
FOR_WISHES = {"goal"}
"""Scorers that say nothing of a learner who has said nothing."""

DATASET = dataset_of(**CATALOGUE, events=walks())
INDEX = DATASET.catalogue.index
ROUTES = [[], ["chess1"], lessons("algebra") + lessons("biology")[:3], ["french2", "algebra", "french2"], []]

pytestmark = pytest.mark.parametrize("name", [*SCORERS, *NEURAL_SCORERS])


def fit(name, dataset, **settings):
    if name in NEURAL_SCORERS:
        return NEURAL_SCORERS[name].fit_with(dataset, {**NEURAL_SCORERS[name].quick, **settings})
    return SCORERS[name].fit(dataset)


@cache
def fitted(name):
    return fit(name, DATASET)


def rounding(name):
    """A network's sums run in an order that depends on the size of the batch."""
    return 1e-5 if name in NEURAL_SCORERS else 1e-7


def histories(*routes):
    return histories_of(DATASET.catalogue, *(routes or ROUTES))


def assert_sound(scorer, histories):
    """Finite scores of the right shape, whichever way they are asked for."""
    scores = scorer.scores(histories)
    candidates = np.random.default_rng(0).integers(scores.shape[1], size=(len(histories), 60), dtype=np.int32)
    assert scores.shape == (len(histories), histories.resource_count)
    assert np.isfinite(scores).all()
    assert_allclose(scorer.scores_at(histories, candidates), np.take_along_axis(scores, candidates, 1), atol=1e-6)
    for feature, values in scorer.features(histories, candidates).items():
        assert np.isfinite(np.broadcast_to(values, candidates.shape)).all(), feature


def test_scores_and_features_are_finite_and_the_same_at_chosen_candidates(name):
    assert_sound(fitted(name), histories())
    assert_sound(fitted(name), DATASET.histories)


def test_a_batch_equals_its_histories_one_by_one(name):
    singles = [fitted(name).scores(histories(route)) for route in ROUTES]
    assert_allclose(fitted(name).scores(histories()), np.vstack(singles), atol=rounding(name))


def test_scores_are_weighted_and_added_to_a_mask(name):
    expected = 1 + 3 * fitted(name).scores(histories())
    out = np.ones_like(expected)
    out[:, 3] = expected[:, 3] = -np.inf
    fitted(name).add_scores(histories(), 3, out)
    assert_allclose(out, expected, atol=1e-5)


def test_no_candidates_and_no_histories_give_empty_scores(name):
    assert fitted(name).scores_at(histories(), np.zeros((len(ROUTES), 0), np.int32)).shape == (len(ROUTES), 0)
    assert fitted(name).scores(histories().take(slice(0))).shape == (0, len(INDEX))


@pytest.mark.parametrize(
    "tables",
    [
        pytest.param(CATALOGUE, id="no activity"),
        pytest.param({"resources": videos(1)}, id="one resource"),
        pytest.param({"events": taking("v0", time=5.0)}, id="one event"),
        pytest.param({"events": taking("v0", "v1", "v2", action="dislike")}, id="only dislikes"),
    ],
)
def test_it_fits_on_next_to_nothing(name, tables):
    dataset = dataset_of(**tables)
    assert_sound(fit(name, dataset, epochs=2), histories_of(dataset.catalogue, [], dataset.catalogue.ids[:2]))


def test_a_second_fit_gives_the_same_scores(name):
    first = fit(name, DATASET, epochs=1)
    fit(name, dataset_of(**CATALOGUE, events=walks(20, seed=5)), epochs=1)
    assert_array_equal(fit(name, DATASET, epochs=1).scores(histories()), first.scores(histories()))


def test_counts_add_up_across_partitions_of_learners(name, monkeypatch):
    whole = fit(name, DATASET, epochs=1).scores(histories())
    monkeypatch.setattr(counts, "PARTITION_STEPS", 100)
    assert_allclose(fit(name, DATASET, epochs=1).scores(histories()), whole, atol=1e-4)


def test_packing_changes_nothing_and_stores_no_learner(name):
    arrays, layout = pack(fitted(name))
    stored = json.dumps(layout)
    copies = {key: array.copy() for key, array in arrays.items()}
    allowed = [type(fitted(name)), *getattr(fitted(name), "parts", ()), Sparse, Graph]
    unpacked = unpack(copies, json.loads(stored), allowed)
    assert_array_equal(unpacked.scores(histories()), fitted(name).scores(histories()))
    assert_sound(unpacked, histories())
    assert b"learner-" not in stored.encode() + b"".join(array.tobytes() for array in arrays.values())
    assert all(array.dtype.kind in "biuf" for array in arrays.values())


def test_contributions_come_from_the_history_and_sum_to_the_score(name):
    history = histories(route := ROUTES[2])
    with_nothing_met = fitted(name).scores(histories([]))[0] if name == "readiness" else 0
    for resource, score in enumerate(fitted(name).scores(history)[0] - with_nothing_met):
        given = fitted(name).contributions(history, resource)
        assert given.keys() <= {INDEX[taken] for taken in route}
        assert sum(given.values()) == pytest.approx(0 if name in IMPERSONAL else score, abs=1e-6)


def test_a_new_resource_is_scored_without_training(name):
    new = Resource("history6", "video", "History again", position=9, tags=("history",))
    links = [Link(new.id, "part_of", "history"), Link("history5", "prerequisite_of", new.id)]
    catalogue, before = DATASET.catalogue.updated([new], links), fitted(name).scores(histories())
    number = catalogue.index[new.id]
    updated = fitted(name).updated(Edits(catalogue, {number: new}, catalogue.numbers([new.id, "history", "history5"])))

    assert_sound(updated, histories_of(catalogue, [], [new.id], ["chess1", "chess2", new.id]))
    assert_array_equal(fitted(name).scores(histories()), before)
    if updated.uses_activity:
        assert_allclose(updated.scores(histories_of(catalogue, *ROUTES))[:, :number], before, atol=rounding(name))
    elif name not in FOR_WISHES:
        assert updated.scores(histories_of(catalogue, ["history5"]))[0, number] > 0


def test_it_knows_the_one_lesson_that_is_left_or_else_the_commonest_resource(name):
    if name in FOR_WISHES:
        assert not fitted(name).scores(DATASET.histories).any()
        return
    if name in IMPERSONAL:
        events = [Event(str(n), "v5" if n % 2 else f"v{n % 9}", n) for n in range(60)]
        dataset = dataset_of(resources=videos(9), events=events)
        assert SCORERS[name].fit(dataset).scores(histories_of(dataset.catalogue, [])).argmax() == 5
        return
    for subject in SUBJECTS:
        *taken, left = lessons(subject)
        scores = fitted(name).scores(histories(taken))[0]
        scores[DATASET.catalogue.numbers([*taken, *SUBJECTS])] = -np.inf
        assert DATASET.catalogue.ids[scores.argmax()] == left


def test_it_finds_the_next_steps_of_learners_it_has_not_seen(name):
    if name in FOR_WISHES:
        pytest.skip("these learners state no wishes")
    steps = NextSteps.of(dataset_of(**CATALOGUE, events=walks(150, seed=1)).histories)
    rows = np.flatnonzero((steps.before.lengths == 0) if name in IMPERSONAL else (steps.before.lengths > 0))
    before = steps.before.take(rows)
    scores = fitted(name).scores(before)
    row, step = before.positions
    scores[row, before.steps.resource[step]] = scores[:, DATASET.catalogue.courses] = -np.inf
    rank = (scores >= scores[np.arange(len(rows)), steps.resource[rows], None]).sum(1)
    # By chance, a quarter of the answers would be among the first ten.
    assert np.mean(rank <= 10) > (0.4 if name in IMPERSONAL else 0.75)
