"""The style and likely composer of the pieces that state none."""

from collections.abc import Mapping

import numpy as np

from studypath.data.segments import SCORE, SOUND
from studypath.graph.edits import Verdicts
from studypath.graph.facts import INFERRED, Evidence, Fact
from studypath.graph.music.nodes import MusicGraph
from studypath.music.alignment import VERSION_OF
from studypath.music.findings import COMPOSED_BY
from studypath.music.melody import MELODY
from studypath.music.recordings import SOUND_TRAIT
from studypath.music.scores.content import CHROMA
from studypath.music.styles import IN_STYLE, LIKELY_BY
from studypath.music.styles.features import Vector, score_features, sound_features
from studypath.music.styles.learning import guess


def guess_styles(graph: MusicGraph, verdicts: Verdicts) -> None:
    known: dict[str, dict[str, str]] = {COMPOSED_BY: {}, IN_STYLE: {}, VERSION_OF: {}}
    for fact in graph.facts:
        source, relation, target = triple = verdicts.spelt(*fact.triple)
        if relation in known and verdicts.facts.get(triple, True):
            known[relation].setdefault(source, target)
    chroma = graph.trait(CHROMA)
    scores = {id: score_features(lines, chroma[id]) for id, lines in graph.trait(MELODY).items()}
    recordings = {id: sound_features(sound) for id, sound in graph.trait(SOUND_TRAIT).items()}
    for modality, features in ((SCORE, scores), (SOUND, recordings)):
        for stated, guessed in ((COMPOSED_BY, LIKELY_BY), (IN_STYLE, IN_STYLE)):
            graph.facts += _guesses(features, known[stated], known[VERSION_OF], guessed, modality)


def _guesses(
    features: Mapping[str, Vector], labels: Mapping[str, str], works: Mapping[str, str], relation: str, modality: str
) -> list[Fact]:
    labelled, others = sorted(features.keys() & labels.keys()), sorted(features.keys() - labels.keys())
    if not labelled or not others:
        return []
    guesses = guess(
        np.array([features[id] for id in labelled]),
        [labels[id] for id in labelled],
        [works.get(id, id) for id in labelled],
        np.array([features[id] for id in others]),
    )
    facts = []
    for id, found in zip(others, guesses, strict=True):
        if found:
            text = f"Learned from {len(labelled):,} labelled pieces. About {found.confidence:.0%} of such guesses held."
            facts.append(Fact(id, relation, *found, INFERRED, (Evidence(id, modality, text),)))
    return facts
