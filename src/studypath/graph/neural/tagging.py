"""Finds further concepts with a tagger that is trained on the first pass's mentions."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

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
_UNKNOWN_SHARE = 0.5
"""Of the words in no mention. Calling them all outside would teach the tagger the first pass's misses."""
_SCHEDULE = Schedule(epochs=6, patience=2, rate=3e-3)
_NAME = re.compile(r"[^\W\d][\w '’-]{0,58}\w")


def further_concepts(corpus: Corpus, first_pass: Extraction, encoder: str, progress: Progress) -> list[Concept]:
    random = np.random.default_rng(0)
    places = [(number, *place) for number, each in enumerate(corpus.passages) for place in sentence_places(each.text)]
    places = [places[number] for number in random.permutation(len(places))[:MOST_SENTENCES]]
    examples = [_labelled(corpus, first_pass, *place, random) for place in places]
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
    return _new_concepts(examples, tagger.tag(sentences), first_pass.concepts)


def _labelled(
    corpus: Corpus, first_pass: Extraction, passage: int, begin: int, end: int, random: np.random.Generator
) -> Labelled:
    sentence, mentions = sentence_of(corpus.passages[passage].text[begin:end]), first_pass.mentions
    begins, ends = np.array(sentence.words).T + begin
    outside = np.ones(len(begins), bool)
    spans = []
    for mention in range(*mentions.passage.searchsorted(np.array([passage, passage + 1], mentions.passage.dtype))):
        if mentions.end[mention] <= begin or mentions.begin[mention] >= end:
            continue
        first, last = (
            int(ends.searchsorted(mentions.begin[mention], "right")),
            int(begins.searchsorted(mentions.end[mention])),
        )
        concept = first_pass.concepts[mentions.concept[mention]]
        if concept.confidence >= KEPT and first < last:
            spans.append(Span(first, last, int(concept.kind == "skill")))
            outside[first:last] = False
    return Labelled(sentence, spans, np.flatnonzero(outside & (random.random(len(outside)) < _UNKNOWN_SHARE)).tolist())


def _new_concepts(
    examples: Sequence[Labelled], tagged: Sequence[dict[Span, float]], old: Sequence[Concept]
) -> list[Concept]:
    """A name's confidence is the mean probability of its spans."""
    taken = {name.casefold() for concept in old for name in (concept.id, concept.name, *concept.aliases)}
    found: dict[str, list[tuple[str, int, float]]] = {}
    for (sentence, mentioned, _), spans in zip(examples, tagged, strict=True):
        for span, chance in spans.items():
            name = " ".join(sentence.text[sentence.words[span.begin][0] : sentence.words[span.end - 1][1]].split())
            inside = any(mention.begin <= span.begin and span.end <= mention.end for mention in mentioned)
            if _NAME.fullmatch(name) and not inside and name.casefold() not in taken:
                found.setdefault(name.casefold(), []).append((name, span.kind, chance))
    concepts = []
    for key, sightings in sorted(found.items()):
        name, kind = Counter(sighting[:2] for sighting in sightings).most_common(1)[0][0]
        confidence = float(np.mean([chance for _, _, chance in sightings]))
        if confidence >= KEPT:
            concepts.append(Concept(key, name, kind=KINDS[kind], confidence=confidence, origin=INFERRED))
    return concepts
