"""Gives inferred relations a second opinion, from a classifier that is trained on known and confident ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor
from torch.nn.functional import cross_entropy

from studypath.data.arrays import Ints, slices
from studypath.graph.corpus import Corpus, Extraction
from studypath.graph.edits import Triple
from studypath.graph.facts import KEPT, RELATED_TO, Fact
from studypath.graph.neural.classifier import UNRELATED, RelationClassifier
from studypath.graph.neural.clips import attach_clips
from studypath.graph.neural.paths import RELATIONS, Edge, Paths
from studypath.graph.neural.reading import sentence_of, sentence_places
from studypath.graph.neural.sentence import Sentence
from studypath.graph.neural.text import Transformer
from studypath.progress import Progress, part_of
from studypath.training.batches import shuffled
from studypath.training.trainer import Schedule, seeded, train

SAY = 0.3
"""The classifier's weight against the first pass, on the scale of log odds."""
MOST_CONCEPTS, _MOST_LABELS, _FEWEST_LABELS = 3000, 2000, 30
_CONFIDENT = 0.7
_BATCH = 256
_SCHEDULE = Schedule(epochs=20, patience=4, rate=3e-3)


def reranked(inferred: Sequence[Fact], odds: Mapping[Triple, float], say: float = SAY) -> list[Fact]:
    """Each relation's confidences are dealt out again, in the order of the blend of both opinions.

    The classifier's negatives are made up, so its odds order facts but do not tell how many to keep.
    """
    facts = list(inferred)
    for relation in RELATIONS:
        own = [place for place, fact in enumerate(facts) if fact.relation == relation and fact.triple in odds]
        first = np.array([facts[place].confidence for place in own])
        blend = (1 - say) * logit(first.clip(1e-4, 1 - 1e-4)) + say * np.array([odds[facts[at].triple] for at in own])
        for rank, confidence in zip(blend.argsort(kind="stable"), np.sort(first).tolist(), strict=True):
            facts[own[rank]] = facts[own[rank]]._replace(confidence=confidence)
    return facts


def relation_odds(
    corpus: Corpus,
    extraction: Extraction,
    inferred: Sequence[Fact],
    known: Sequence[Fact],
    rejected: Collection[Triple],
    wanted: Sequence[Triple],
    encoder: str,
    progress: Progress,
) -> dict[Triple, float]:
    """The log odds, against no relation, of the wanted triples that join two of the most mentioned concepts."""
    counts = np.bincount(extraction.mentions.concept, minlength=len(extraction.concepts))
    chosen = np.argsort(-counts, kind="stable")[:MOST_CONCEPTS]
    number = {extraction.concepts[concept].id: place for place, concept in enumerate(chosen)}

    def edges(triples: Iterable[Triple]) -> dict[Triple, Edge]:
        return {
            (source, relation, target): (number[source], RELATIONS.index(relation), number[target])
            for source, relation, target in triples
            if relation in RELATIONS and source in number and target in number and source != target
        }

    confidence = {fact.triple: fact.confidence for fact in (*inferred, *known) if fact.confidence >= KEPT}
    graph = {edge: confidence[triple] for triple, edge in edges(confidence).items()}
    # Trained on the first pass's guesses alone, the classifier ranks them worse than the first pass does.
    labels = Counter(relation for _, relation, _ in edges(fact.triple for fact in known))
    asked = edges(triple for triple in wanted if labels[triple[1]] >= _FEWEST_LABELS)
    if not asked:
        return {}
    random = np.random.default_rng(0)
    examples = _examples(graph, edges(sorted(rejected)).values(), len(chosen), random)
    names = [sentence_of(extraction.concepts[concept].name.strip() or "?") for concept in chosen]
    contexts = _contexts(corpus, extraction, dict(zip(chosen.tolist(), names, strict=True)))
    paths = Paths(graph, len(chosen))
    with seeded(0):
        transformer = Transformer(encoder, progress=progress)
        transformer.memorise(names + contexts, part_of(progress, 0, 0.4))
        classifier = RelationClassifier(transformer, names, contexts)
    _fit(classifier, examples, paths, part_of(progress, 0.4, 1))
    return dict(zip(asked, _odds(classifier, list(asked.values()), paths), strict=True))


def _examples(
    graph: Mapping[Edge, float], rejected: Iterable[Edge], concepts: int, random: np.random.Generator
) -> list[Edge]:
    """The surest edges, each with its reverse and a random pair, and the rejected ones, in random order."""
    sure = [edge for edge in graph if graph[edge] >= _CONFIDENT]
    sure = sorted((sure[place] for place in random.permutation(len(sure))), key=lambda edge: -graph[edge])[
        :_MOST_LABELS
    ]
    mutual = {edge[::-1] for edge in graph if RELATIONS[edge[1]] == RELATED_TO}
    linked = {edge[::2] for edge in (*graph, *mutual)}
    pairs = [edge[::-2] for edge in sure] + [edge[::2] for edge in rejected]
    pairs += map(tuple, random.integers(concepts, size=(len(sure), 2)).tolist())
    examples = sure + [edge[::-1] for edge in sure if edge[::-1] in mutual]
    examples += [(a, UNRELATED, b) for a, b in dict.fromkeys(pairs) if a != b and (a, b) not in linked]
    return [examples[place] for place in random.permutation(len(examples))]


def _contexts(corpus: Corpus, extraction: Extraction, names: Mapping[int, Sentence]) -> list[Sentence]:
    """For each concept, a sentence that names it in the resource that teaches it best; else its name."""
    mentions, teaching = extraction.mentions, extraction.teaching.transposed()
    order = np.argsort(mentions.concept, kind="stable")
    bounds = mentions.concept[order].searchsorted(np.arange(len(extraction.concepts) + 1))
    contexts, passages = {}, []
    for concept in names:
        if own := order[bounds[concept] : bounds[concept + 1]].tolist():
            taught = teaching.row(concept)
            ranks = [(taught.get(corpus.owner[at], 0), len(corpus.passages[at].text)) for at in mentions.passage[own]]
            mention = own[ranks.index(max(ranks))]
            passages.append(int(mentions.passage[mention]))
            text = corpus.passages[passages[-1]].text
            place = next(slice(*place) for place in sentence_places(text) if place[1] > mentions.begin[mention])
            contexts[concept] = sentence_of(text[place])
    attach_clips(corpus, list(contexts.values()), passages)
    return [contexts.get(concept, name) for concept, name in names.items()]


def _fit(classifier: RelationClassifier, examples: Sequence[Edge], paths: Paths, progress: Progress) -> None:
    table, routes = torch.tensor(examples), torch.from_numpy(paths.between([edge[::2] for edge in examples]))
    count = len(examples) * 7 // 8
    size = min(_BATCH, count // 8)

    def loss(batch: Ints | slice) -> Tensor:
        logits = classifier(table[batch][:, ::2], routes[batch])
        return cross_entropy(logits, table[batch][:, 1].to(logits.device))

    def validate() -> float:
        return -loss(slice(count, None)).item()

    train(classifier, lambda random: shuffled(count, size, random), loss, validate, _SCHEDULE, progress)


@torch.no_grad()
def _odds(classifier: RelationClassifier, edges: Sequence[Edge], paths: Paths) -> list[float]:
    odds: list[float] = []
    for part in slices(len(edges), 16 * _BATCH):
        table = torch.tensor(edges[part])
        logits = classifier(table[:, ::2], torch.from_numpy(paths.between([edge[::2] for edge in edges[part]]))).cpu()
        odds += (logits.gather(1, table[:, 1:2])[:, 0] - logits[:, UNRELATED]).tolist()
    return odds
