import numpy as np
import pytest

from studypath.data.records import Event, Member
from studypath.errors import StudypathError
from studypath.evaluation.clicks.split import Labelled
from tests.evaluation.school import tastes
from tests.schools import tables_of, taking

EVENTS = tastes()["events"]


def named(labelled, pairs):
    ids = labelled.dataset.catalogue.ids
    return {(labelled.learners[row], ids[resource]): bool(yes) for row, resource, yes in zip(*pairs, strict=True)}


@pytest.mark.parametrize("seed", range(3))
def test_the_parts_divide_the_pairs_and_histories_hold_exactly_the_training_clicks(seed):
    labelled = Labelled.of(tables_of(events=EVENTS))
    split = labelled.split(seed)
    training, validation, test = (named(labelled, pairs) for pairs in (*split.clicks, split.test))
    assert training | validation | test == {event[:2]: event.action == "click" for event in EVENTS}
    assert [len(part) / len(EVENTS) for part in (training, validation, test)] == pytest.approx([0.6, 0.2, 0.2], 0.01)
    histories = split.dataset.histories
    row, step = histories.positions
    assert named(labelled, (row, histories.steps.resource[step], row >= 0)) == {
        pair: True for pair, clicked in training.items() if clicked
    }
    assert len(histories) == 150 and test != named(labelled, labelled.split(seed + 1).test)


def test_the_last_opinion_labels_a_pair_and_staff_have_none():
    events = [
        *(Event("ann", name, action="rate", score=score) for name, score in [("a", 1), ("a", 5), ("b", 5), ("b", 1)]),
        *(Event("bob", name, score=score) for name, score in [("a", 0), ("b", 1)]),
        Event("bob", "c", action="answer", score=0),
        *taking("a", learner="tom"),
    ]
    labelled = Labelled.of(tables_of(events=events, members=[Member("tom", "c", "teacher"), Member("ann", "c")]))
    assert {" ".join(pair): clicked for pair, clicked in named(labelled, labelled.pairs).items()} == {
        **dict.fromkeys(["ann a", "ann c", "bob b", "bob c"], True),
        **dict.fromkeys(["ann b", "bob a"], False),
    }


def test_with_clicks_alone_each_learner_gets_as_many_untouched_resources():
    clicks = [event for event in EVENTS if event.action == "click"]
    labelled = Labelled.of(tables_of(events=clicks))
    split = labelled.split(0)
    rows = [np.concatenate(column) for column in zip(*split.clicks, split.test, strict=True)]
    assert (np.bincount(rows[0], np.where(rows[2], 1, -1)) == 0).all()
    assert len(named(labelled, rows)) == 2 * len(clicks)


def test_data_that_came_split_keeps_its_parts():
    parts = ("train", "train", "valid", "test")
    events = [event._replace(id=f"{parts[at % 4]}.inter:{at}") for at, event in enumerate(EVENTS)]
    labelled = Labelled.of(tables_of(events=events))
    split = labelled.split(3)
    assert set(named(labelled, split.test)) == {event[:2] for event in events[3::4]}
    assert set(named(labelled, split.clicks.validation)) == {event[:2] for event in events[2::4]}


@pytest.mark.parametrize("events", [[], taking("a", "b", "c")])
def test_too_little_activity_is_a_clear_error(events):
    with pytest.raises(StudypathError, match=r"(no|too little) activity"):
        Labelled.of(tables_of(events=events)).split(0)
