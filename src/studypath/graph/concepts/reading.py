"""A corpus as the steps of extraction see it."""

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.segments import DEFINES, EXPLAINS, TITLE
from studypath.graph.concepts.tokens import Tokens
from studypath.graph.corpus import Corpus

_SUMMARY_WORDS = 500


class Reading:
    """A corpus with its tokens, and what is known of each passage and resource whatever the concepts."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        passages, count = corpus.passages, len(corpus.resources)
        self.tokens = Tokens.of([passage.text for passage in passages])
        self.owner: Ints = corpus.owner[self.tokens.passage]
        """The resource of each token."""
        self.modality = np.array([passage.modality for passage in passages], str)
        self.role = np.array([{DEFINES: 1, EXPLAINS: 0.3}.get(passage.role or "", 0) for passage in passages])
        self.emphasis = np.array([max((passage.emphasis or 0) - 0.5, 0) for passage in passages])
        self.is_title: Flags = (self.modality == TITLE) & (np.diff(corpus.owner, prepend=-1) > 0)
        self.length = np.bincount(self.owner, minlength=count)
        self.offset = self.length.cumsum() - self.length
        self.course, self.position = np.full(count, -1), np.zeros(count, int)
        for course, lessons in enumerate(corpus.syllabuses):
            self.course[list(lessons)], self.position[list(lessons)] = course, np.arange(len(lessons))
        placed = [passage.start is not None or passage.page is not None for passage in passages]
        lesson = (self.course >= 0) | (np.bincount(corpus.owner, placed, count) > 0)
        is_course = np.array([resource.kind == "course" for resource in corpus.resources], bool)
        self.is_summary: Flags = is_course | (~lesson & (self.length < _SUMMARY_WORDS))
        """A description names what is taught once each, where a lesson dwells on it."""
        self.quota: Ints = np.clip(0.8 * np.sqrt(self.length), 4, 30).astype(int)
        """The most concepts that a resource of its length can teach."""
