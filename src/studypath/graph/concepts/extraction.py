"""The steps from a corpus to its concepts and facts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.segments import TITLE
from studypath.data.sparse import Sparse
from studypath.graph.concepts import naming
from studypath.graph.concepts.aliases import Alias, find_aliases, unambiguous
from studypath.graph.concepts.discovery import Candidates
from studypath.graph.concepts.grammar import tags_in_context, without_furniture
from studypath.graph.concepts.linking import Names
from studypath.graph.concepts.lookalikes import doubtful_merges
from studypath.graph.concepts.phrases import find_phrases
from studypath.graph.concepts.reading import Reading
from studypath.graph.concepts.skills import find_skills, skill_key
from studypath.graph.concepts.statements import confidences, state, taught
from studypath.graph.concepts.teaching import Pairs, highest_of
from studypath.graph.concepts.tokens import Spans, normals_of
from studypath.graph.corpus import Corpus, Extraction, Mentions, numbered
from studypath.graph.facts import INFERRED, KEPT, TEACHES, Concept, Fact
from studypath.progress import Progress, silent

_GIVEN_IN_SUMMARY = 0.5
"""Log odds. A description seldom names a known concept in passing."""


class _Found(NamedTuple):
    concepts: list[Concept]
    pairs: Pairs
    teaching: Floats
    """For each pair."""


def extract_concepts(
    corpus: Corpus, given: Sequence[Concept] = (), discover: bool = True, progress: Progress = silent,
    known: Sequence[Fact] = (),
) -> Extraction:  # fmt: skip
    """Links the `given` concepts to the text and, with `discover`, adds the other concepts and skills it teaches.

    A resource is not said to mention a concept that the `known` facts say it teaches.
    """
    progress("Reading the text", 0)
    reading = Reading(corpus)
    tokens = reading.tokens
    progress("Finding concepts", 0.3)
    normals = _words_of(given)
    names = Names.of(given, normals)
    spans = names.find(tokens)
    tags = without_furniture(reading, tags_in_context(reading)) if discover else "." * len(tokens.tags)
    phrases = find_phrases(reading, tags)
    aliases = find_aliases(tokens, spans, phrases)
    merged = unambiguous(tokens, aliases)
    if names.learn(tokens, [(alias.name, alias.other) for alias in merged.values()]):
        spans = names.find(tokens)

    pairs = Pairs.of(reading, _used_as_names(reading, spans))
    log_odds = pairs.log_odds() + _GIVEN_IN_SUMMARY * reading.is_summary[pairs.resource]
    parts = [_Found(list(given), pairs, confidences(pairs, log_odds))]
    merges: list[Fact] = []
    if discover:
        taken = {resource.id for resource in corpus.resources} | {concept.id for concept in given}
        candidates = Candidates.of(reading, tags, _with_aliases(phrases, aliases), names, merged)
        progress("Finding what each resource teaches", 0.6)
        parts += _concepts(candidates, parts[0], taken), _skills(reading, tags, names, taken)
        sure = [concept for concept in parts[1].concepts if concept.confidence >= KEPT]
        merges = doubtful_merges([*given, *sure], normals + _words_of(sure), len(sure)) if sure else []
    progress("Collecting evidence", 0.8)
    return _joined(reading, parts, merges, numbered(known, TEACHES, corpus.resources, given))


def _words_of(concepts: Sequence[Concept]) -> list[tuple[str, ...]]:
    return normals_of(concept.name.replace("_", " ") for concept in concepts)


def _used_as_names(reading: Reading, spans: Spans) -> Spans:
    """Outside headings, "while" and "I mean" name no concept."""
    tokens = reading.tokens
    verb = tokens.tagged("SM")[spans.first - 1] & tokens.tagged("vV")[spans.first]
    stray = (spans.stop - spans.first == 1) & (verb | tokens.tagged("TSMtBIOC")[spans.first])
    stray[stray] = [not tokens.words[first][1:].isupper() for first in spans.first[stray].tolist()]
    return spans.take(~stray | (reading.modality == TITLE)[tokens.passage[spans.first]])


def _with_aliases(phrases: Spans, aliases: list[Alias]) -> Spans:
    """What an acronym spells is a phrase, in place of any that the grammar found there."""
    spelt = Spans.of((0, *run) for run in sorted({run for alias in aliases for run in alias}))
    return phrases.take(~np.isin(phrases.stop, spelt.stop)).merged(spelt)


def _concepts(candidates: Candidates, given: _Found, taken: set[str]) -> _Found:
    tokens = candidates.reading.tokens
    used = np.bincount(given.pairs.resource[given.teaching >= KEPT], minlength=len(candidates.reading.quota))
    pairs = candidates.linked(given.pairs.spans)
    teaching = confidences(pairs, candidates.log_odds(pairs), used)
    certainty = highest_of(pairs.concept, taught(pairs, teaching), len(candidates.examples))
    kept = certainty > 0
    pairs, teaching = pairs.of_concepts(kept), teaching[kept[pairs.concept]]
    examples = [candidates.examples[number] for number in np.flatnonzero(kept)]
    names = naming.names(pairs, {number: tokens.key(*example) for number, example in enumerate(examples)})
    definitions = naming.definitions(pairs)
    concepts = [
        Concept(
            naming.new_id("concept", tokens.normals[first:stop], taken),
            names[number][0],
            names[number][1:],
            description=definitions.get(number),
            confidence=confidence,
            origin=INFERRED,
        )
        for number, ((first, stop), confidence) in enumerate(zip(examples, certainty[kept].tolist(), strict=True))
    ]
    return _Found(concepts, pairs, teaching)


def _skills(reading: Reading, tags: str, given: Names, taken: set[str]) -> _Found:
    tokens = reading.tokens
    numbers: dict[str, int] = {}
    skills: list[Concept] = []
    rows, strengths = [], []
    for first, stop, confidence in find_skills(reading, tags):
        normals = skill_key(reading, first, stop)
        if "".join(normals).replace("-", "") in given.concepts or tokens.key(first, stop) in given.concepts:
            continue
        number = numbers.setdefault("".join(normals).replace("-", ""), len(skills))
        if number == len(skills):
            name = tokens.spelling(first, stop)
            skill = naming.new_id("skill", normals, taken)
            skills.append(Concept(skill, name[0].lower() + name[1:], (), "skill", None, confidence, INFERRED))
        skills[number] = skills[number]._replace(confidence=max(confidence, skills[number].confidence))
        rows.append((number, first, stop))
        strengths.append(confidence)
    pairs = Pairs.of(reading, Spans.of(rows))
    return _Found(skills, pairs, pairs.highest(np.array(strengths)))


def _joined(reading: Reading, parts: list[_Found], merges: list[Fact], taught: tuple[Ints, Ints]) -> Extraction:
    concepts: list[Concept] = []
    facts: list[Fact] = []
    spans, entries = Spans.of(()), []
    stated = np.sort(taught[0] << 32 | taught[1])
    for found, pairs, teaching in parts:
        certainty = np.array([concept.confidence for concept in found])
        cells = pairs.resource << 32 | pairs.concept + len(concepts)
        settled = stated.searchsorted(cells, "right") > stated.searchsorted(cells)
        facts += state(pairs, teaching, [concept.id for concept in found], certainty, settled)
        spans = spans.merged(pairs.spans._replace(label=pairs.spans.label + len(concepts)))
        entries.append((pairs.resource, pairs.concept + len(concepts), teaching))
        concepts += found
    tokens = reading.tokens
    mentions = Mentions(spans.label, tokens.passage[spans.first], tokens.begin[spans.first], tokens.end[spans.stop - 1])
    rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
    teaching_matrix = Sparse.from_entries(rows, columns, values, (len(reading.quota), len(concepts)))
    return Extraction(concepts, mentions, teaching_matrix, facts + merges)
