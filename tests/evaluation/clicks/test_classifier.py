import random
from dataclasses import replace

import numpy as np

from studypath.data.clicks import Clicks
from studypath.data.records import Event
from studypath.evaluation.clicks.classifier import Described, engine_logits
from studypath.evaluation.clicks.signals import Signals
from studypath.evaluation.clicks.split import Labelled
from studypath.measure.clicks import auc
from studypath.progress import silent
from tests.evaluation.school import tastes
from tests.schools import tables_of


def predicted(split):
    return engine_logits(split, Described.of(split, Signals(split.dataset), silent), None)[1]


def test_it_learns_tastes_and_is_blind_to_test_labels_and_to_whose_non_clicks_are_whose():
    split = Labelled.of(tables_of(**tastes())).split(0)
    logits = predicted(split)
    assert auc(logits, split.test.clicked) > 0.8
    np.testing.assert_array_equal(
        predicted(replace(split, test=split.test._replace(clicked=~split.test.clicked))), logits
    )

    training, signals = split.clicks.training, Signals(split.dataset)
    one_learners = training._replace(history=np.where(training.clicked, training.history, 0))
    first, second = (
        Described.of(replace(split, clicks=Clicks(rows, split.clicks.validation)), signals, silent).test
        for rows in (training, one_learners)
    )
    np.testing.assert_equal(first, second)


def test_where_only_the_split_leaks_it_does_no_better_than_guessing():
    rng = random.Random(0)
    events = [
        Event(f"u{learner}", f"r{number}", action=action)
        for learner in range(2000)
        for number, action in zip(rng.sample(range(50), 4), ("click", "dismiss") * (1 + learner % 2), strict=False)
    ]
    split = Labelled.of(tables_of(events=events)).split(0)
    test = split.test
    assert auc(-split.dataset.histories.lengths[test.history].astype(float), test.clicked) > 0.65
    assert abs(auc(predicted(split), test.clicked) - 0.5) < 0.06
