"""Validation figures."""

import numpy as np
import pytest

from studypath.data.records import Event
from studypath.engine.blend import Blend
from studypath.engine.boosting import boosted, set_aside
from studypath.engine.eligibility import rule_out_touched
from studypath.engine.probe import Probe
from studypath.engine.rehearsal import Rehearsal
from studypath.engine.stages import CANDIDATES, Stages
from studypath.engine.training import train
from studypath.models import SCORERS
from studypath.progress import silent
from tests.schools import CATALOGUE, dataset_of, videos, walks


def test_the_figures_are_those_of_the_lists_that_would_be_served():
    dataset, rng = dataset_of(**CATALOGUE, events=walks()), np.random.default_rng(0)
    catalogue, offered = dataset.catalogue, dataset.catalogue.of_kinds(["video"])
    rehearsal = Rehearsal.of(
        dataset, lambda data: Blend({name: kind.fit(data) for name, kind in SCORERS.items()}, {}), rng, silent
    )
    parts, names = rehearsal.cases(catalogue, offered, rng)
    checked = set_aside(np.concatenate([part.learner for part in parts]), rng)
    forest = boosted(parts, names, rng, silent, checked)
    measured = Probe(rehearsal, checked, catalogue, offered, names).measure(forest)

    gains = []
    for fold, blend in rehearsal.weighted():
        for row in np.flatnonzero(np.isin(fold.learner, checked)):
            history = fold.before.take(np.array([row]))
            mask = np.where(offered, np.float32(0), np.float32(-np.inf))[None]
            rule_out_touched(history, catalogue, mask)
            listed = Stages(blend, forest).rank(catalogue, history, mask, 10, CANDIDATES, 0, blend)[0][0].tolist()
            gains.append(1 / np.log2(listed.index(fold.answer[row]) + 2) if fold.answer[row] in listed else 0)
    assert forest
    assert (measured.steps, measured.learners) == (len(gains), len(checked))
    assert measured.model.ndcg.value == pytest.approx(np.mean(gains))
    assert measured.model.hit_rate.value == pytest.approx(np.mean(np.array(gains) > 0))
    assert measured.model.ndcg.low > measured.popularity.ndcg.high


def test_steps_that_cannot_be_foreseen_score_no_better_than_chance():
    """Most answers are not even candidates here. Leaving those out would give a hit rate of a fifth."""
    rng = np.random.default_rng(0)
    events = [
        Event(f"l{learner}", f"v{video}", 1.7e9 + step)
        for learner in range(2000)
        for step, video in enumerate(rng.choice(500, 3, replace=False))
    ]
    measured = train(dataset_of(resources=videos(500), events=events)).main.validation
    assert measured.learners == pytest.approx(0.12 * 2000, abs=2)
    assert measured.model.hit_rate.low < 10 / 500 < measured.model.hit_rate.high < 0.08
