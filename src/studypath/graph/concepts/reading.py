"""A corpus as the steps of extraction see it."""

import re

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.segments import DEFINES, EXPLAINS, REQUIREMENTS, SPEECH, TITLE, Segment
from studypath.graph.concepts.cues import after_naming
from studypath.graph.concepts.tokens import Tokens
from studypath.graph.corpus import Corpus

_SUMMARY_WORDS = 500
_REQUIREMENT_CUES = frozenset(("prerequisite", "pre-requisite", "先修", "预备"))
_WRAP = re.compile(r"\n(?<=[^\n]{50}\n)(?=[a-z])")


class Reading:
    """A corpus with its tokens, and what is known of each passage and resource whatever the concepts."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        passages, count = corpus.passages, len(corpus.resources)
        self.tokens = Tokens.of([_unwrapped(passage) for passage in passages])
        self.after_naming = after_naming(self.tokens.texts)
        self.owner: Ints = corpus.owner[self.tokens.passage]
        """The resource of each token."""
        self.modality = np.array([passage.modality for passage in passages], str)
        self.role = np.array([{DEFINES: 1, EXPLAINS: 0.3}.get(passage.role or "", 0) for passage in passages])
        self.emphasis = np.array([max((passage.emphasis or 0) - 0.5, 0) for passage in passages])
        self.is_title: Flags = (self.modality == TITLE) & (np.diff(corpus.owner, prepend=-1) > 0)
        self.required: Flags = (self.modality == REQUIREMENTS)[self.tokens.passage]
        """For each token, whether it says what a learner should already know."""
        for cue in np.flatnonzero(self.tokens.among(_REQUIREMENT_CUES)).tolist():
            first, mark = self.tokens.sentence(cue)
            if cue - first <= 1 and not self.is_title[self.tokens.passage[cue]]:
                self.required[cue:mark] = True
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
        root = np.sqrt(self.length)
        self.quota: Ints = np.clip(0.8 * root, 4, np.maximum(30, 0.5 * root)).astype(int)
        """The most concepts that a resource of its length can teach."""


def _unwrapped(passage: Segment) -> str:
    """A line break ends a phrase, unless it only wraps a caption or a long line."""
    return passage.text.replace("\n", " ") if passage.modality == SPEECH else _WRAP.sub(" ", passage.text)
