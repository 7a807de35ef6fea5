"""Whether the neural pass improves on the core one."""

import argparse
import ast
import csv
import time
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks import prerequisite_data as sets
from benchmarks.prerequisite_data import auc, best_threshold, f1
from benchmarks.prerequisites_weights import closure, ends, linked, signals_of
from benchmarks.report import print_heading, print_table, seconds
from studypath.data.records import Resource
from studypath.graph.concepts import extract_concepts
from studypath.graph.concepts.tokens import keys_of
from studypath.graph.corpus import Corpus, Extraction
from studypath.graph.facts import KEPT, PREREQUISITE_OF, Fact
from studypath.graph.neural import DEFAULT_ENCODER, rescore_relations, tag_concepts
from studypath.graph.neural.rescoring import SAY, relation_odds, reranked
from studypath.graph.relations import infer_relations
from studypath.graph.relations.inference import prerequisite_model
from studypath.progress import silent

Names = Sequence[Sequence[str]]
"""For each concept, all that it is called."""


def demo_school() -> tuple[Corpus, Names]:
    data = sets.demo_school()
    return data.corpus, [(concept.name, *concept.aliases) for concept in data.concepts]


def textbook() -> tuple[Corpus, Names]:
    """The sections of Introduction to Information Retrieval that have text, and what two of three annotators marked."""
    folder = sets.DATA / "concepts" / "iir_concepts"
    sections, marks = (
        list(csv.reader((folder / name).read_text(encoding="utf-8").splitlines(keepends=True)))[1:]
        for name in ("sections.csv", "annotations.csv")
    )
    resources = [Resource(id, "document", title, text) for id, title, _, text in sections]
    ids = {resource.id for resource in resources}
    agreed = [row[1] for row in marks if row[0] in ids and sum(float(vote or 0) for vote in row[2:]) >= 2]
    return Corpus.of(resources, syllabuses=[range(len(resources))]), list(map(ast.literal_eval, agreed))


def concept_scores(extraction: Extraction, true: Names) -> list[str]:
    kept = [each for each in extraction.concepts if each.confidence >= KEPT and each.kind == "concept"]
    found, wanted = (
        {frozenset(keys_of(list(names))) for names in side} for side in ([(c.name, *c.aliases) for c in kept], true)
    )
    precision, recall = (
        np.mean([any(names & other for other in others) for names in own])
        for own, others in ((found, wanted), (wanted, found))
    )
    return [str(len(found)), *(f"{x:.3f}" for x in (precision, recall, 2 * precision * recall / (precision + recall)))]


def concepts(options: argparse.Namespace) -> Iterator[list[str]]:
    for name, load in (("demo school (tuned on)", demo_school), ("IIR textbook", textbook)):
        corpus, true = load()
        first_pass = extract_concepts(corpus)
        yield [name, "core", *concept_scores(first_pass, true), "-"]
        started = time.process_time()
        tagged = tag_concepts(corpus, first_pass, encoder=options.encoder)
        spent = seconds(time.process_time() - started)
        yield [name, "neural", *concept_scores(extract_concepts(corpus, tagged), true), spent]


def labelled_pairs(options: argparse.Namespace) -> Iterator[list[str]]:
    says = {"core": 0.0, "neural": SAY, "classifier alone": 1.0}
    for name, data in (("LectureBank", sets.lecturebank()), ("university courses", sets.university_courses())):
        extraction, signals = linked(data), signals_of(data)
        figures: dict[str, list[tuple[float, ...]]] = {label: [] for label in says}
        for seed in range(options.splits):
            train, validation, test = sets.split(data, seed)
            known = [Fact(source, PREREQUISITE_OF, target) for source, target in train.positives]
            rejected = [(source, PREREQUISITE_OF, target) for source, target in train.negatives]
            pairs = validation.pairs + test.pairs
            chances = prerequisite_model(signals, known, rejected, signals.candidates()).chances(*ends(data, pairs))[0]
            asked = [Fact(a, PREREQUISITE_OF, b, chance) for (a, b), chance in zip(pairs, chances, strict=True)]
            wanted = [fact.triple for fact in asked]
            odds = relation_odds(data.corpus, extraction, (), known, rejected, wanted, options.encoder, silent)
            for label, say in says.items():
                scores = np.array([fact.confidence for fact in reranked(asked, odds, say)])
                checked, tested = np.split(scores, [len(validation.pairs)])
                accepted = tested >= best_threshold(validation.labels, checked)
                figures[label].append(
                    (auc(validation.labels, checked), auc(test.labels, tested), f1(test.labels, accepted))
                )
        for label, rows in figures.items():
            yield [name, label, *(f"{mean:.3f}" for mean in np.mean(rows, axis=0))]


def half_graphs(options: argparse.Namespace) -> Iterator[list[str]]:
    loaders = {
        "demo school (tuned on)": sets.demo_school,
        "Metacademy (tuned on)": sets.metacademy,
        "LectureBank": sets.lecturebank,
        "university courses": sets.university_courses,
    }
    for name, load in loaders.items():
        data = load()
        extraction, true = linked(data), closure(data.positives)
        ids = {concept.id for concept in data.concepts}
        random = np.random.default_rng(0)
        known = [*data.context, *(Fact(a, PREREQUISITE_OF, b) for a, b in data.positives if random.random() < 0.5)]
        core = infer_relations(data.corpus, extraction, known)
        started = time.process_time()
        neural = rescore_relations(data.corpus, extraction, core, known, encoder=options.encoder)
        for label, facts, spent in (("core", core, "-"), ("neural", neural, seconds(time.process_time() - started))):
            links = {(f.source, f.target): f.confidence for f in facts if f.relation == PREREQUISITE_OF}
            pairs = [pair for pair in links if ids.issuperset(pair)]
            right, scores = np.array([pair in true for pair in pairs]), np.array([links[pair] for pair in pairs])
            yield [
                name,
                label,
                str(len(pairs)),
                f"{auc(right, scores):.3f}",
                f"{right[scores >= KEPT].mean():.3f}",
                spent,
            ]


_TABLES = {
    "concepts": (
        "The concepts that are kept, against the true ones.",
        ("Data", "Pass", "Concepts", "Precision", "Recall", "F1", "CPU time"),
        concepts,
    ),
    "labels": (
        "Prerequisites with labels: the mean over 80/10/10 splits, at the threshold that is best on validation.",
        ("Data", "Pass", "Validation AUC", "Test AUC", "Test F1"),
        labelled_pairs,
    ),
    "graphs": (
        "Prerequisites with half of the true links authored. A link is right where true ones chain its ends.",
        ("Data", "Pass", "Links", "AUC", "Precision of those kept", "CPU time"),
        half_graphs,
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=_TABLES, action="append", help="the tables to print (all)")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--splits", type=int, default=len(sets.SEEDS))
    options = parser.parse_args()
    print_heading("The neural pass", None)
    for caption, header, rows in map(_TABLES.get, options.only or _TABLES):
        print_table(caption, header, rows(options))


if __name__ == "__main__":
    main()
