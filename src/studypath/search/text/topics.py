"""Meaning learned from the collection itself: latent semantic analysis (Deerwester et al., 1990)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from studypath.data.arrays import Floats, Ints

_WIDTH = 128
_MOST_TERMS, _MOST_DOCUMENTS = 30_000, 20_000
"""The topics are fitted on no more than these, and every document is then placed among them."""


@dataclass(frozen=True)
class Topics:
    terms: Ints
    """The terms that have a vector, in order."""
    term_vectors: Floats
    document_vectors: Floats

    @staticmethod
    def none(documents: int) -> "Topics":
        return Topics(np.zeros(0, int), np.zeros((0, 0), np.float32), np.zeros((documents, 0), np.float32))

    @staticmethod
    def of(stream: Ints, bounds: Ints, term_count: int) -> "Topics":
        """From the terms of all documents, and where each document begins."""
        from scipy.sparse import csr_array

        documents = len(bounds) - 1
        counts = csr_array((np.ones(len(stream), np.float32), stream, bounds), (documents, term_count), copy=True)
        counts.sum_duplicates()
        spread = np.bincount(counts.indices, minlength=counts.shape[1])
        usable = np.flatnonzero((spread > 1) & (spread < 0.3 * documents))
        terms = np.sort(usable[np.argsort(-spread[usable], kind="stable")[:_MOST_TERMS]])
        width = min(_WIDTH, documents // 3, len(terms) // 3)
        if width < 8:
            return Topics.none(documents)
        rarity = np.log(documents / spread[terms]).astype(np.float32)
        weights = counts[:, terms].log1p().multiply(rarity).tocsr()
        lengths = np.sqrt(weights.power(2).sum(1))
        weights = weights.multiply(1 / np.maximum(lengths, 1e-9)[:, None]).tocsr()
        axes = _main_axes(weights[:: -(-documents // _MOST_DOCUMENTS)], width)
        return Topics(terms, axes * rarity[:, None], _unit(weights @ axes))

    def vector(self, terms: Ints, weights: Floats) -> Floats:
        """The direction of a text with these terms."""
        terms, first = np.unique(terms, return_index=True)
        own = self.terms.searchsorted(terms)
        found = own < self.terms.searchsorted(terms, "right")
        return _unit(weights[first[found]].astype(np.float32) @ self.term_vectors[own[found]])


def _main_axes(matrix: Any, width: int) -> Floats:
    """An orthonormal basis near the top right singular vectors, by subspace iteration."""
    axes = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(4):
        grown = (matrix.T @ (matrix @ axes)).astype(float)
        values, vectors = np.linalg.eigh(grown.T @ grown)
        held = values > values[-1] * 1e-10
        axes = (grown @ (vectors[:, held] / np.sqrt(values[held]))).astype(np.float32)
    return axes


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
