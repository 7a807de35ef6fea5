"""The steps from a corpus to its concepts and facts."""

from collections.abc import Sequence

import numpy as np

from studypath.data.sparse import Sparse
from studypath.graph.concepts.linking import Names
from studypath.graph.concepts.statements import confidences, state
from studypath.graph.concepts.teaching import Pairs, Reading
from studypath.graph.corpus import Corpus, Extraction, Mentions
from studypath.graph.facts import Concept
from studypath.progress import Progress, silent


def extract_concepts(
    corpus: Corpus, given: Sequence[Concept] = (), discover: bool = True, progress: Progress = silent
) -> Extraction:
    """Links the `given` concepts to the text."""
    progress("Finding concepts", 0)
    reading = Reading(corpus)
    tokens = reading.tokens
    spans = Names.of(given).find(tokens)
    pairs = Pairs.of(reading, spans)
    confidence = confidences(pairs, pairs.log_odds())
    facts = state(pairs, confidence, [concept.id for concept in given], np.ones(len(given)))
    mentions = Mentions(spans.label, pairs.passage, tokens.begin[spans.first], tokens.end[spans.stop - 1])
    teaching = Sparse.from_entries(pairs.resource, pairs.concept, confidence, (len(corpus.resources), len(given)))
    return Extraction(list(given), mentions, teaching, facts)
