"""Scores of histories by resources as a sum of sparse terms, whose best are found without visiting every resource."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from studypath.data import sparse_kernels
from studypath.data.arrays import Flags, Floats, Ints, slices
from studypath.data.sparse import Sparse

_ROWS_AT_ONCE = 4


class Product(NamedTuple):
    rows: Sparse
    """Histories by the rows of the table."""
    table: Sparse

    @staticmethod
    def of(scores: Sparse) -> "Product":
        return Product(Sparse.identity(len(scores)), scores)

    def add_to(self, out: Floats, weight: float) -> None:
        self.rows.add_product(self.table, weight, out)


class Common(NamedTuple):
    """The same score of each resource for every history."""

    values: Floats
    shares: Floats | Flags | None = None
    """How much of it each history gets. There are only a few different shares."""

    def add_to(self, out: Floats, weight: float) -> None:
        shares = np.full(len(out), weight if self.shares is None else weight * self.shares, np.float32)
        sparse_kernels.add_multiples(self.values.astype(np.float32, copy=False), shares, out)


Term = Product | Common


def of_some_rows(scores: Mapping[int, tuple[Ints, Floats]], shape: tuple[int, int]) -> list[Term]:
    """From the resources and scores of a few histories."""
    if not scores:
        return []
    rows = np.array(list(scores)).repeat([len(resources) for resources, _ in scores.values()])
    columns, values = map(np.concatenate, zip(*scores.values(), strict=True))
    return [Product.of(Sparse.of_rows(rows, columns, values, shape))]


class Mask(NamedTuple):
    """The resources that each history may be shown."""

    public: Flags
    opened: Sparse
    """Histories by the further resources that are open to them."""
    closed: Sparse
    """Histories by the resources that are ruled out after all."""


def best_of_terms(terms: Sequence[tuple[Term, float]], boost: Floats, mask: Mask, count: int) -> tuple[Ints, Floats]:
    """As `sparse.best` of the weighted sum of the terms times each resource's `boost`, within the mask.

    It visits the resources that a product reaches, and the others in the order of their common score.
    """
    height, width = len(mask.opened), len(mask.public)
    products = [(term, weight) for term, weight in terms if isinstance(term, Product)]
    products.append((Product.of(mask.closed.with_values(-np.inf)), 1.0))
    group, common = _common_scores(terms, height, width)
    public = np.flatnonzero(mask.public)
    order = np.array([public[_descending(scores[public] * boost[public])] for scores in common], np.int32)

    values, columns = np.full((height, count), -np.inf, np.float32), np.zeros((height, count), np.int32)
    shape = _ROWS_AT_ONCE, width + 1
    sheet = np.zeros(shape, np.float32), np.zeros(shape, np.int8), np.empty(shape, np.int32), np.zeros(shape[0], int)
    for rows in slices(height, _ROWS_AT_ONCE) if count else ():
        for (left, table), weight in products:
            sparse_kernels.add_tracked(
                left.starts[rows.start : rows.stop + 1], left.columns, left.values,
                table.starts, table.columns, table.values, float(weight), *sheet,
            )  # fmt: skip
        sparse_kernels.best_of_tracked(
            *sheet, mask.opened.starts[rows.start : rows.stop + 1], mask.opened.columns, mask.public,
            group[rows], common, boost, order, values[rows], columns[rows],
        )  # fmt: skip
    return columns, values


def _common_scores(terms: Sequence[tuple[Term, float]], height: int, width: int) -> tuple[Ints, Floats]:
    """Each history's group, and the sum of the common terms for each group."""
    commons = [(term, weight) for term, weight in terms if isinstance(term, Common)]
    shares = [np.ones(height), *(term.shares for term, _ in commons if term.shares is not None)]
    _, first, group = np.unique(np.column_stack(shares), return_index=True, return_inverse=True, axis=0)
    sums = np.zeros((len(first), width), np.float32)
    for term, weight in commons:
        Common(term.values, None if term.shares is None else term.shares[first]).add_to(sums, weight)
    return group.ravel(), sums


def _descending(values: Floats) -> Ints:
    """A stable order. Sorting the bits together with the places is ten times as fast as a stable sort of floats."""
    bits = (0 - values).astype(np.float32).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | np.arange(len(values))
    return np.sort(keys) & 0xFFFFFFFF
