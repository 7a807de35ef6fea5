"""Fits the weights that score prerequisites where a catalogue has no labels, and prints them for `prior.py`.

No pair that `benchmarks.prerequisites` tests on is used.
"""

from collections.abc import Iterator

import networkx
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import prerequisite_data as sets
from benchmarks.prerequisite_data import Labelled, Pair, Part
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Extraction
from studypath.graph.facts import KEPT
from studypath.graph.relations.requirements import required_resources
from studypath.graph.relations.signals import Signals

_EXPECTED = {"needed": 3.0, "used": 1.0, "defining": 1.5, "kind": 1.0, "required": 2.0, "sequence": 1.0}
"""Some signals are rare in the labelled sets, so their weights are pulled towards these and not towards zero."""
_SAY = np.array([1.5, 0.7, 0.5, 3, 1.5, 0.8])
"""How much each of the tuning sets counts. Lessons and captions are what the product mostly reads."""
_PULL = 0.002
_TUNING_SHARE = 0.6


def linked(data: Labelled) -> Extraction:
    return extract_concepts(data.corpus, data.concepts, discover=False)


def signals_of(data: Labelled) -> Signals:
    stated = [fact for fact in required_resources(data.corpus, data.context) if fact.confidence >= KEPT]
    return Signals(data.corpus, linked(data), [*data.context, *stated], data.histories)


def ends(data: Labelled, pairs: list[Pair]) -> np.ndarray:
    numbers = {concept.id: number for number, concept in enumerate(data.concepts)}
    return np.array([[numbers[id] for id in pair] for pair in pairs]).T


def closure(pairs: list[Pair]) -> set[Pair]:
    graph = networkx.DiGraph(pairs)
    return {(id, below) for id in graph for below in networkx.descendants(graph, id)}


def judged(data: Labelled, tuning: bool) -> Part:
    """The judged pairs that lie within a fixed sample of the concepts, about a third, or all the others."""
    draws = np.random.default_rng(0).random(len(data.concepts))
    sample = {concept.id for concept, draw in zip(data.concepts, draws, strict=True) if draw < _TUNING_SHARE}
    sides = data.positives, data.negatives
    return Part(*([pair for pair in pairs if sample.issuperset(pair) == tuning] for pairs in sides))


def candidates(data: Labelled, signals: Signals) -> Part:
    """For sets that list direct links alone: the product's candidates, true where a chain of links joins them."""
    true, named = closure(data.positives), {id for pair in data.positives for id in pair}
    pairs = [(data.concepts[a].id, data.concepts[b].id) for a, b in zip(*signals.candidates(), strict=True)]
    pairs = [way for pair in pairs if named.issuperset(pair) for way in (pair, pair[::-1])]
    return Part([pair for pair in pairs if pair in true], [pair for pair in pairs if pair not in true])


def tuning_sets() -> Iterator[tuple[Labelled, Signals, Part]]:
    for data in (sets.demo_school(), sets.metacademy(), sets.tables("videos")):
        signals = signals_of(data)
        yield data, signals, candidates(data, signals)
    for data in (sets.coursera(), sets.geometry()):
        yield data, signals_of(data), judged(data, tuning=True)
    data = sets.university_courses()
    tests = [sets.split(data, seed, whole).test for seed in sets.SEEDS for whole in (False, True)]
    tested = {frozenset(pair) for test in tests for pair in test.pairs}
    sides = ([pair for pair in pairs if frozenset(pair) not in tested] for pairs in (data.positives, data.negatives))
    yield data, signals_of(data), Part(*sides)


def fit(tables: list[tuple[dict[str, np.ndarray], np.ndarray]]) -> tuple[np.ndarray, dict[str, float]]:
    """Every set has its own offset from the intercept, since their shares of true pairs differ."""
    names = list(tables[0][0])
    rows = np.vstack([np.array(list(signals.values())).T for signals, _ in tables])
    labels, sizes = np.concatenate([labels for _, labels in tables]), [len(labels) for _, labels in tables]
    rows = np.hstack([rows, np.eye(len(tables)).repeat(sizes, axis=0), np.ones((len(rows), 1))])
    share = np.repeat([1 / (labels.mean() ** 0.5 * len(labels)) for _, labels in tables] * _SAY / _SAY.sum(), sizes)
    expected = np.array([_EXPECTED.get(name, 0.0) for name in names] + [0.0] * (len(tables) + 1))
    pull = np.repeat([_PULL, 2 * _PULL, 0.0], [len(names), len(tables), 1])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, away = rows @ weights, weights - expected
        value = share @ (np.logaddexp(0, odds) - labels * odds) + pull @ away**2 / 2
        return value, (share * (expit(odds) - labels)) @ rows + pull * away

    weights = minimize(loss, expected, jac=True, method="L-BFGS-B").x.round(2)
    return weights[len(names) :], dict(zip(names, weights.tolist(), strict=False))


def main() -> None:
    tables = [
        ({name: values[0] for name, values in signals.of(*ends(data, part.pairs)).items()}, part.labels)
        for data, signals, part in tuning_sets()
    ]
    intercepts, weights = fit(tables)
    print(f"# Offsets: {intercepts[:-1]}\nBIAS = {intercepts[-1]}\nWEIGHTS = {weights}")


if __name__ == "__main__":
    main()
