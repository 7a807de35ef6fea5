"""Concept pairs labelled as prerequisites, with the text that goes with them, and their splits."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.process import REPOSITORY
from studypath.data.histories import Histories
from studypath.data.records import Resource
from studypath.demo.catalogue import load_courses
from studypath.graph.corpus import Corpus
from studypath.graph.facts import PREREQUISITE_OF, TEACHES, Concept, Fact

DATA = REPOSITORY.parent / "shared" / "data"
SEEDS = range(5)

Pair = tuple[str, str]
"""The ids of a prerequisite and of the concept that needs it."""


@dataclass(frozen=True)
class Labelled:
    corpus: Corpus
    concepts: list[Concept]
    positives: list[Pair]
    negatives: Sequence[Pair] = ()
    """Pairs that were judged not to be prerequisites, where the set lists them."""
    context: Sequence[Fact] = ()
    """Authored facts that are not labels, such as prerequisites between courses."""
    histories: Histories | None = None


class Part(NamedTuple):
    positives: list[Pair]
    negatives: list[Pair]

    @property
    def pairs(self) -> list[Pair]:
        return self.positives + self.negatives

    @property
    def labels(self) -> np.ndarray:
        return np.arange(len(self.pairs)) < len(self.positives)


class Split(NamedTuple):
    train: Part
    validation: Part
    test: Part


def split(data: Labelled, seed: int, whole_concepts: bool = False) -> Split:
    """80/10/10, with one negative per positive: half are the part's own positives reversed, and half are random.

    With `whole_concepts` the concepts are split instead, and a pair goes to the last part that either belongs to.
    """
    rng, ids = np.random.default_rng(seed), [concept.id for concept in data.concepts]

    def parts_of(items: Sequence) -> dict:
        return dict(zip(items, np.digitize(rng.permutation(len(items)) / len(items), [0.8, 0.9]).tolist(), strict=True))

    concept_part, pair_part = parts_of(ids), parts_of(data.positives)

    def part_of(pair: Pair, otherwise: int) -> int:
        return max(concept_part[id] for id in pair) if whole_concepts else pair_part.get(pair, otherwise)

    taken, parts = set(data.positives), []
    for number in range(3):
        positives = [pair for pair in data.positives if part_of(pair, number) == number]
        reverses = [positives[place][::-1] for place in rng.permutation(len(positives))]
        negatives = [pair for pair in reverses if pair not in taken][: len(positives) // 2]
        taken.update(negatives)
        while len(negatives) < len(positives):
            source, target = (ids[place] for place in rng.integers(len(ids), size=2))
            pair = source, target
            if (
                source != target
                and pair not in taken
                and pair[::-1] not in pair_part
                and part_of(pair, number) == number
            ):
                taken.add(pair)
                negatives.append(pair)
        parts.append(Part(positives, negatives))
    return Split(*parts)


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(scores[labels], scores[~labels]).statistic / labels.sum() / (~labels).sum())


def f1(labels: np.ndarray, chosen: np.ndarray) -> float:
    return float(2 * (labels & chosen).sum() / (labels.sum() + chosen.sum()))


def best_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """The least score to accept for the best F1. Give it validation pairs."""
    order = np.argsort(-scores, kind="stable")
    curve = 2 * labels[order].cumsum() / (labels.sum() + np.arange(1, len(labels) + 1))
    # On a few hundred pairs the curve's highest point is mostly luck, so it is smoothed first.
    window = np.hanning(2 * (len(labels) // 12) + 3)
    return float(scores[order[np.convolve(curve, window, "same").argmax()]])


def lecturebank(data: Path = DATA) -> Labelled:
    """The text is lecture titles alone. One teacher's lectures in one year make a course."""
    folder = data / "prerequisites" / "lecturebank"
    concepts = [Concept(row[0], row[1]) for row in _rows(folder / "208topics.csv")]
    lectures = [row for row in _rows(folder / "alldata.tsv.gz", "\t")[1:] if len(row) == 7]
    courses: dict[tuple[str, ...], list[int]] = {}
    for number, row in enumerate(lectures):
        courses.setdefault((row[1], *row[5:]), []).append(number)
    resources = [Resource(f"lecture-{number}", "document", row[2]) for number, row in enumerate(lectures)]
    pairs = [(row[0], row[1]) for row in _rows(folder / "prerequisite_annotation.csv.gz") if row[2] == "1"]
    return Labelled(Corpus.of(resources, syllabuses=list(courses.values())), concepts, _among(pairs, concepts))


def university_courses(data: Path = DATA) -> Labelled:
    folder = data / "prerequisites" / "university_courses"
    pairs = [(second, first) for first, second in _rows(folder / "cs_preqs.csv")]
    judged = [row[:2] for row in _rows(folder / "cs_annotations.tsv", "\t")[1:]]
    concepts = _articles(pairs)
    resources = [Resource(id, "course", *text.split(". ", 1)) for id, text in _rows(folder / "cs_courses.csv.gz")]
    context = [Fact(second, PREREQUISITE_OF, first) for first, second in _rows(folder / "cs_edges.csv")]
    negatives = sorted(set(_among(_both_ways(judged), concepts)) - set(pairs))
    return Labelled(Corpus.of(resources), concepts, _among(pairs, concepts), negatives, context)


def coursera(data: Path = DATA) -> Labelled:
    """Each video's captions are a document. The file runs several courses together, so it gives no syllabus."""
    folder = data / "prerequisites" / "coursera"
    names = [line.split("::;") for line in (folder / "CoreConcepts_DSA").read_text().splitlines()]
    concepts = [Concept(name, name, tuple(aliases)) for name, *aliases in names]
    id_of = {name: group[0] for group in names for name in group}
    rows = [(id_of[row[0]], id_of[row[2]], row[4]) for row in _rows(folder / "DSA_LabeledFile", "\t")]
    pairs = _among([(a, b) if label == "-1" else (b, a) for a, b, label in rows if label != "-"], concepts)
    with gzip.open(folder / "captions_EN-DSA.txt.gz", "rt", encoding="utf-8") as lines:
        resources = [Resource(f"video-{number}", "video", description=line) for number, line in enumerate(lines)]
    negatives = sorted(set(_among(_both_ways(rows), concepts)) - set(pairs))
    return Labelled(Corpus.of(resources), concepts, pairs, negatives)


def geometry(data: Path = DATA) -> Labelled:
    folder = data / "prerequisites" / "al_cpl"
    pairs, judged = ([(b, a) for a, b in _rows(folder / f"geometry.{kind}")] for kind in ("preqs", "pairs"))
    sections = _rows(folder / "geometry_textbook.csv.gz")[1:]
    resources = [Resource(f"section-{row[0]}", "document", row[3], row[5]) for row in sections]
    corpus = Corpus.of(resources, syllabuses=[range(len(resources))])
    return Labelled(corpus, _articles(judged), pairs, sorted(set(judged) - set(pairs)))


def metacademy(data: Path = DATA) -> Labelled:
    """Each concept's summary and goals are a document. Only direct prerequisites are listed."""
    folder = data / "prerequisites" / "metacademy"
    with gzip.open(folder / "concepts.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [page for page in map(json.loads, lines) if page.get("title") and page.get("summary")]
    concepts = [Concept(page["tag"], page["title"]) for page in pages]
    resources = [
        Resource(f"page-{page['tag']}", "document", page["title"], f"{page['summary']}\n{page.get('goals', '')}")
        for page in pages
    ]
    return Labelled(Corpus.of(resources), concepts, _among(_rows(folder / "prerequisites.csv"), concepts))


def demo_school() -> Labelled:
    """The demo's lessons and concept names, without its links. Only direct prerequisites are listed."""
    resources: list[Resource] = []
    syllabuses, context, concepts, pairs = [], [], [], []
    for course in load_courses().values():
        resources.append(Resource(course.id, "course", course.title, course.description, course.requirements))
        syllabuses.append(range(len(resources), len(resources) + len(course.lessons)))
        resources += [Resource(lesson.id, lesson.kind, lesson.title, lesson.text) for lesson in course.lessons]
        context += [Fact(lesson.id, "part_of", course.id) for lesson in course.lessons]
        concepts += [Concept(concept.id, concept.name, concept.aliases) for concept in course.concepts]
        pairs += [(needed, concept.id) for concept in course.concepts for needed in concept.prerequisites]
    return Labelled(Corpus.of(resources, syllabuses=syllabuses), concepts, pairs, context=context)


def tables(name: str, data: Path = DATA) -> Labelled:
    """A next-resource benchmark with its learners. Of these, only `videos` has prerequisites."""
    from studypath.data.feedback import interpret

    folder = data / "next" / name / "input"
    resources = [Resource(*(cell or None for cell in row[:5])) for row in _rows(folder / "resources.csv.gz")[1:]]
    facts = [Fact(*row[:3]) for row in _rows(folder / "links.csv.gz")[1:]]
    names = dict(_rows(path)[1:]) if (path := folder / "concepts.csv.gz").exists() else {}
    taught = dict.fromkeys(fact.target for fact in facts if fact.relation == TEACHES)
    concepts = [Concept(id, names.get(id, id)) for id in names | taught]
    events, numbers = _rows(folder / "events.csv.gz")[1:], {resource.id: n for n, resource in enumerate(resources)}
    learners, learner = np.unique([row[0] for row in events], return_inverse=True)
    unknown = np.full(len(events), np.nan)
    feedback = interpret(["view"], np.zeros(len(events), np.int32), unknown, unknown, 5.0)
    touched = np.array([numbers[row[1]] for row in events])
    histories = Histories.from_events(learner, touched, unknown, feedback, len(learners), len(resources))
    pairs = _among([(fact.source, fact.target) for fact in facts if fact.relation == PREREQUISITE_OF], concepts)
    context = [fact for fact in facts if fact.relation != PREREQUISITE_OF]
    return Labelled(Corpus.of(resources), concepts, pairs, (), context, histories)


def illinois(data: Path = DATA) -> Labelled:
    """Prerequisites between courses, which the catalogue's authors parsed from the same sentences."""
    folder = data / "catalogues" / "uiuc_catalog"
    resources = []
    for row in _rows(folder / "courses_2019_fall.csv.gz")[1:]:
        description, _, requirements = row[6].replace("Prerequisites:", "Prerequisite:").partition("Prerequisite:")
        resources.append(Resource(f"{row[3]} {row[4]}", "course", row[5], description, requirements or None))
    pairs = [(needed, row[0]) for row in _rows(folder / "uiuc-prerequisites.csv")[1:] for needed in row[2:]]
    return Labelled(Corpus.of(resources), [], _among(pairs, resources))


def _rows(path: Path, delimiter: str = ",") -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as lines:
        return [row for row in csv.reader(lines, delimiter=delimiter) if row]


def _articles(pairs: Iterable[Pair]) -> list[Concept]:
    """Concepts named after Wikipedia titles, less the bracket that tells senses apart."""
    titles = sorted({title for pair in pairs for title in pair})
    return [Concept(title, re.sub(r"_\(.*", "", title).replace("_", " ")) for title in titles]


def _among(pairs: Iterable[Sequence[str]], things: Sequence[Concept | Resource]) -> list[Pair]:
    ids = {thing.id for thing in things}
    return sorted({(a, b) for a, b in pairs if a != b and a in ids and b in ids})


def _both_ways(rows: Iterable[Sequence[str]]) -> list[Pair]:
    return [pair for row in rows for pair in ((row[0], row[1]), (row[1], row[0]))]
