"""Finds further concepts with a tagger that is trained on the first pass's mentions."""

import re
from collections.abc import Sequence

import numpy as np

from studypath.graph.concepts.naming import new_id
from studypath.graph.concepts.tokens import keys_of
from studypath.graph.corpus import Corpus, Extraction
from studypath.graph.facts import INFERRED, KEPT, Concept
from studypath.graph.neural.clips import attach_clips
from studypath.graph.neural.crf import Span
from studypath.graph.neural.reading import sentence_of, sentence_places
from studypath.graph.neural.tagger import Labelled, Tagger
from studypath.graph.neural.text import Transformer
from studypath.progress import Progress, part_of
from studypath.training.trainer import Schedule, seeded

KINDS = ("concept", "skill")
MOST_SENTENCES, _MOST_TRAINING = 4000, 1500
_FEWEST_SENTENCES, _FEWEST_CONCEPTS = 50, 10
_SCHEDULE = Schedule(epochs=6, patience=2, rate=3e-3)
_NAME = re.compile(r"[^\W\d][\w '’-]{0,58}\w")


def further_concepts(corpus: Corpus, first_pass: Extraction, encoder: str, progress: Progress) -> list[Concept]:
    places = [(number, *place) for number, each in enumerate(corpus.passages) for place in sentence_places(each.text)]
    places = [places[number] for number in np.random.default_rng(0).permutation(len(places))[:MOST_SENTENCES]]
    examples = [_labelled(corpus, first_pass, *place) for place in places]
    marked = [example for example in examples if example.spans][:_MOST_TRAINING]
    if len(marked) < _FEWEST_SENTENCES or len(np.unique(first_pass.mentions.concept)) < _FEWEST_CONCEPTS:
        return []
    sentences = [example.sentence for example in examples]
    attach_clips(corpus, sentences, [passage for passage, _, _ in places])
    with seeded(0):
        transformer = Transformer(encoder, progress=progress)
        tagger = Tagger(transformer, sentences, len(KINDS))
    transformer.memorise(sentences, part_of(progress, 0, 0.4))
    held_out = len(marked) // 8
    tagger.fit(marked[held_out:], marked[:held_out], _SCHEDULE, part_of(progress, 0.4, 1))
    taken = {resource.id for resource in corpus.resources} | {concept.id for concept in first_pass.concepts}
    return _new_concepts(examples, tagger.tag(sentences), first_pass.concepts, taken)


def _labelled(corpus: Corpus, first_pass: Extraction, passage: int, begin: int, end: int) -> Labelled:
    """The words of a concept that the first pass doubts are left unlabelled."""
    sentence, mentions = sentence_of(corpus.passages[passage].text[begin:end]), first_pass.mentions
    begins, ends = np.array(sentence.words).T + begin
    low, high = mentions.passage.searchsorted(np.array([passage, passage + 1], mentions.passage.dtype))
    firsts, stops = ends.searchsorted(mentions.begin[low:high], "right"), begins.searchsorted(mentions.end[low:high])
    spans: list[Span] = []
    unknown: list[int] = []
    for place in np.flatnonzero(firsts < stops):
        concept = first_pass.concepts[mentions.concept[low + place]]
        if concept.confidence >= KEPT:
            spans.append(Span(int(firsts[place]), int(stops[place]), int(concept.kind == "skill")))
        else:
            unknown += range(firsts[place], stops[place])
    return Labelled(sentence, spans, unknown)


def _new_concepts(
    examples: Sequence[Labelled], tagged: Sequence[dict[Span, float]], old: Sequence[Concept], taken: set[str]
) -> list[Concept]:
    """A name's confidence is its mean probability, with one sighting of none added so that one alone is too few."""
    sightings = []
    for (sentence, mentioned, _), spans in zip(examples, tagged, strict=True):
        for span, chance in spans.items():
            name = " ".join(sentence.text[sentence.words[span.begin][0] : sentence.words[span.end - 1][1]].split())
            inside = any(mention.begin <= span.begin and span.end <= mention.end for mention in mentioned)
            if _NAME.fullmatch(name) and not inside:
                sightings.append((name, KINDS[span.kind], chance))
    by_key: dict[str, list[tuple[str, str, float]]] = {}
    for key, sighting in zip(keys_of([name for name, _, _ in sightings]), sightings, strict=True):
        by_key.setdefault(key, []).append(sighting)
    concepts = []
    for key in sorted(by_key.keys() - keys_of([name for each in old for name in (each.name, *each.aliases)])):
        # As a heading or a first word adds capitals, and a plural adds letters.
        name, kind, _ = min(by_key[key], key=lambda seen: (sum(map(str.isupper, seen[0])), len(seen[0])))
        confidence = sum(chance for _, _, chance in by_key[key]) / (len(by_key[key]) + 1)
        if confidence > KEPT:
            id = new_id(kind, name.casefold().split(), taken)
            concepts.append(Concept(id, name, kind=kind, confidence=confidence, origin=INFERRED))
    return concepts
