"""Resources whose titles and descriptions resemble the history's, by TF-IDF."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.dataset import Dataset
from studypath.data.records import Resource
from studypath.data.sparse import Sparse, tf_idf
from studypath.models.base import Edits
from studypath.models.content import ContentScorer, no_neighbours
from studypath.models.words import terms

_MOST_CHARACTERS = 20_000
_MOST_TERMS = 300
_LEAST_FIT = 0.08
"""A match that fits less than this share of the best one has only common words of the search."""


@dataclass(frozen=True)
class TextScorer(ContentScorer):
    name = "text"
    prior_weight = 0.4

    vocabulary: Ints
    """The checksum of each column's term."""
    titles: Sparse
    bodies: Sparse
    """Damped counts of terms, kept so that an edit needs only the edited resource's text."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Self:
        nothing, totals = no_neighbours()
        empty = cls(nothing, totals, {}, np.zeros(0, np.int64), nothing, nothing)
        return empty._reading(dict(enumerate(dataset.resources)), len(dataset.catalogue))

    def updated(self, edits: Edits) -> Self:
        return self._reading(edits.resources, len(edits.catalogue)) if edits.resources else self

    def _reading(self, resources: Mapping[int, Resource], size: int) -> Self:
        changed = np.array(list(resources), int)
        titles = [_checksums(resource.title or "") for resource in resources.values()]
        bodies = [
            _checksums(" ".join(filter(None, (r.title, *(r.tags or ()), r.requirements, r.description))))
            for r in resources.values()
        ]
        vocabulary = np.append(self.vocabulary, np.setdiff1d(_joined(bodies + titles), self.vocabulary))
        order = np.argsort(vocabulary)

        def counted(old: Sparse, texts: list[Ints]) -> Sparse:
            columns = order[vocabulary[order].searchsorted(_joined(texts))]
            rows = changed.repeat(np.array([len(text) for text in texts], int))
            new = Sparse.from_entries(rows, columns, 1, (size, len(vocabulary)))
            kept = old.where(~np.isin(old.rows, changed)).resized(size, len(vocabulary))
            return kept + new.with_values(1 + np.log(new.values))

        read = replace(
            self, vocabulary=vocabulary, titles=counted(self.titles, titles), bodies=counted(self.bodies, bodies)
        )
        title, body = tf_idf(read.titles), tf_idf(read.bodies).pruned(_MOST_TERMS)
        both = (title.with_values(title.values / 2) + body).unit_rows()
        return read.with_vectors({"title": _shared(title), "body": _shared(body)}, both, changed)

    @cached_property
    def _postings(self) -> Sparse:
        return (tf_idf(self.titles) + tf_idf(self.bodies)).transposed()

    def matches(self, query: str) -> Sparse:
        """One row with the resources that fit a search, the best at one."""
        columns = np.flatnonzero(np.isin(self.vocabulary, _checksums(query))).astype(np.int32)
        rarity = np.log((len(self.bodies) + 1) / (self._postings.lengths[columns] + 0.5)).astype(np.float32)
        found = Sparse(np.array([0, len(columns)]), columns, rarity, len(self.vocabulary)).times(self._postings)
        fit = found.values / found.values.max(initial=1e-9)
        return found.with_values(fit).where(fit >= _LEAST_FIT)


def _checksums(text: str) -> Ints:
    return np.fromiter(map(zlib.crc32, map(str.encode, terms(text[:_MOST_CHARACTERS]))), np.int64)


def _joined(parts: Iterable[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *parts])


def _shared(vectors: Sparse) -> Sparse:
    """Without the terms that only one resource has, which add nothing to any cosine, and their columns."""
    shared = np.bincount(vectors.columns, minlength=vectors.width) > 1
    kept = vectors.where(shared[vectors.columns])
    return replace(kept, columns=(shared.cumsum(dtype=np.int32) - 1)[kept.columns], width=int(shared.sum()))
