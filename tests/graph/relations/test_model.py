import numpy as np
import pytest

from studypath.data.records import Resource
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.facts import Concept
from studypath.graph.relations import model
from studypath.graph.relations.signals import Signals

NONE = np.empty((0, 2), int)


@pytest.fixture(scope="module")
def signals():
    corpus = Corpus.of([Resource("a")])
    return Signals(corpus, extract_concepts(corpus, [Concept(f"K_{n}", f"K_{n}") for n in range(60)], discover=False))


@pytest.fixture(scope="module")
def edges():
    """In each of three subjects, five basic concepts precede the other fifteen."""
    pairs = [(first + a, first + b) for first in (0, 20, 40) for a in range(5) for b in range(5, 20)]
    return np.random.default_rng(0).permutation(pairs)


def test_links_teach_what_no_text_says(signals, edges):
    learned, hidden = model.PrerequisiteModel(signals, edges[30:], NONE, NONE), edges[:30]
    forward, backward = learned.chances(*hidden.T)
    other_subject = learned.chances(hidden[:, 0], (hidden[:, 1] + 20) % 60)[0]
    assert learned.trained
    assert forward.mean() > 0.8 and backward.mean() < 0.1 and other_subject.mean() < 0.2


def test_no_link_sees_itself_in_training(signals, edges, monkeypatch):
    seen = []

    class Watched(model.Neighbourhood):
        def __init__(self, links, alike):
            super().__init__(links, alike)
            self.links = set(map(frozenset, links))

        def of(self, source, target):
            seen.append(len(self.links & set(map(frozenset, zip(source, target, strict=True)))))
            return super().of(source, target)

    monkeypatch.setattr(model, "Neighbourhood", Watched)
    model.PrerequisiteModel(signals, edges, NONE, NONE)
    assert seen and not any(seen)


def test_few_labels_train_nothing(signals, edges):
    assert not model.PrerequisiteModel(signals, edges[: model.FEWEST_LABELS - 1], NONE, NONE).trained


def test_a_model_that_does_not_beat_the_fixed_weights_is_dropped(signals, edges, monkeypatch):
    true = set(map(tuple, edges))
    monkeypatch.setattr(signals, "of", lambda *ends: {"told": np.array([[p in true for p in zip(*ends, strict=True)]])})
    monkeypatch.setattr(model, "log_odds", lambda found: found["told"].astype(float))
    assert not model.PrerequisiteModel(signals, edges, NONE, NONE).trained
