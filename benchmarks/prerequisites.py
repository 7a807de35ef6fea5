"""How well prerequisites are inferred, with labels and without."""

import argparse
import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from benchmarks import prerequisite_data as sets
from benchmarks.prerequisite_data import Labelled, Part, auc, best_threshold, f1
from benchmarks.prerequisites_weights import closure, ends, judged, linked, signals_of
from benchmarks.report import print_heading, print_table, seconds
from studypath.graph.concepts import extract_concepts
from studypath.graph.facts import KEPT, PREREQUISITE_OF, Fact
from studypath.graph.relations import infer_relations
from studypath.graph.relations.inference import prerequisite_model

_JUDGED = {"Coursera": sets.coursera, "geometry": sets.geometry}


def with_labels() -> Iterator[list[str]]:
    for name, data in (("LectureBank", sets.lecturebank()), ("university courses", sets.university_courses())):
        signals = signals_of(data)
        candidates = signals.candidates()
        for whole_concepts in (False, True):
            figures = []
            for seed in sets.SEEDS:
                train, validation, test = sets.split(data, seed, whole_concepts)
                known = [Fact(source, PREREQUISITE_OF, target) for source, target in train.positives]
                rejected = [(source, PREREQUISITE_OF, target) for source, target in train.negatives]
                model = prerequisite_model(signals, known, rejected, candidates)
                checked, tested = (model.chances(*ends(data, part.pairs))[0] for part in (validation, test))
                threshold = best_threshold(validation.labels, checked)
                figures.append((f1(test.labels, tested >= threshold), auc(test.labels, tested)))
            (mean, area), spread = np.mean(figures, axis=0), np.std(figures, axis=0)[0]
            yield [name, "concepts" if whole_concepts else "pairs", f"{mean:.3f} ± {spread:.3f}", f"{area:.3f}"]


def without_labels() -> Iterator[list[str]]:
    for name, load in _JUDGED.items():
        data = load()
        signals = signals_of(data)
        model, implied = prerequisite_model(signals, (), (), signals.candidates()), closure(_kept(data))
        parts = {"not tuned on": judged(data, tuning=False), "all": Part(data.positives, list(data.negatives))}
        for which, part in parts.items():
            area = auc(part.labels, model.chances(*ends(data, part.pairs))[0])
            yield [name, which, f"{area:.3f}", *_overlap(implied & set(part.pairs), set(part.positives))]


def whole_graphs() -> Iterator[list[str]]:
    for name, data in (("demo school (tuned on)", sets.demo_school()), ("Metacademy (tuned on)", sets.metacademy())):
        yield [name, *_overlap(closure(_kept(data)), closure(data.positives))]
    data = sets.illinois()
    yield ["Illinois, direct links between courses", *_overlap(set(_kept(data)), set(data.positives))]


def calibration() -> Iterator[list[str]]:
    for name, load in _JUDGED.items():
        data = load()
        signals, part = signals_of(data), judged(data, tuning=False)
        chances = prerequisite_model(signals, (), (), signals.candidates()).chances(*ends(data, part.pairs))[0]
        for low, high in pairwise((0, 0.25, KEPT, 0.75, 1)):
            if (inside := (low <= chances) & (chances < high)).any():
                means = (f"{values[inside].mean():.2f}" for values in (chances, part.labels))
                yield [name, f"{low} to {high}", str(inside.sum()), *means]


def speed() -> Iterator[list[str]]:
    for name in ("videos", "courses"):
        data = sets.tables(name)
        extraction = extract_concepts(data.corpus, data.concepts)
        known = [*data.context, *(Fact(source, PREREQUISITE_OF, target) for source, target in data.positives)]
        start = time.process_time()
        facts = infer_relations(data.corpus, extraction, known, (), data.histories)
        taken, kept = time.process_time() - start, sum(fact.confidence >= KEPT for fact in facts)
        yield [name, f"{len(extraction.concepts):,}", f"{kept:,}", f"{len(facts) - kept:,}", seconds(taken)]


def _kept(data: Labelled) -> list[sets.Pair]:
    facts = infer_relations(data.corpus, linked(data), data.context, (), data.histories)
    wanted = {thing.id for thing in data.concepts or data.corpus.resources}
    kept = (fact for fact in facts if fact.relation == PREREQUISITE_OF and fact.confidence >= KEPT)
    return [(fact.source, fact.target) for fact in kept if fact.source in wanted]


def _overlap(found: set[sets.Pair], true: set[sets.Pair]) -> list[str]:
    return [f"{len(found & true) / max(len(found), 1):.3f}", f"{len(found & true) / len(true):.3f}"]


_TABLES = {
    "labels": (
        "With labels: the mean of five 80/10/10 splits, at the threshold that is best on validation.",
        ("Data", "Held out", "F1", "AUC"),
        with_labels,
    ),
    "unlabelled": (
        "With no labels, on judged pairs. Precision and recall are of the transitive closure of the kept links.",
        ("Data", "Pairs", "AUC", "Precision", "Recall"),
        without_labels,
    ),
    "graphs": (
        "With no labels, against a whole graph, closure to closure.",
        ("Data", "Precision", "Recall"),
        whole_graphs,
    ),
    "calibration": (
        "With no labels, on judged pairs that were not tuned on.",
        ("Data", "Confidence", "Pairs", "Mean confidence", "Share true"),
        calibration,
    ),
    "speed": ("All relations of a catalogue.", ("Data", "Concepts", "Kept", "For review", "CPU time"), speed),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=_TABLES, action="append", help="the tables to print (all)")
    options = parser.parse_args()
    print_heading("Prerequisites", None)
    for caption, header, rows in map(_TABLES.get, options.only or _TABLES):
        print_table(caption, header, rows())


if __name__ == "__main__":
    main()
