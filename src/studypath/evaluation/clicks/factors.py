"""Signals from the leading singular vectors of the joint graph of learners, resources and entities."""

from typing import Any

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.sparse import Sparse

_RANKS = (8, 24, 64)
_ROUNDS = 3
_DAMPING = 3.0
"""Added to each degree. Without it the leading vectors would each describe one tiny component."""
_ENTITY_WEIGHT = 0.3


def factor_signals(clicks: Sparse, entities: Sparse, learner: Ints, resource: Ints) -> dict[str, Floats]:
    """`clicks` is learners by resources, and `entities` is entities by resources."""
    scale = (clicks.column_sums() + _DAMPING) ** -0.5
    damped = clicks.with_values(scale[clicks.columns])
    rows = damped.scaled((clicks.lengths + _DAMPING) ** -0.5)
    vectors = _leading_vectors(
        Sparse.stack([rows, entities.scaled(_ENTITY_WEIGHT * (entities.row_sums() + 1) ** -0.5)]).scipy()
    )
    per_click = (1 / np.maximum(clicks.lengths, 1)).astype(np.float32)
    found = {}
    for rank in _RANKS:
        leading = np.ascontiguousarray(vectors[:, :rank])
        directions = leading / (np.linalg.norm(leading, axis=1, keepdims=True) + 1e-9)
        profile = (damped.scaled(per_click).scipy() @ leading)[learner]
        heading = (clicks.scaled(per_click).scipy() @ directions)[learner]
        found[f"factors.{rank}.fit"] = np.einsum("ij,ij->i", profile, leading[resource]) / scale[resource]
        found[f"factors.{rank}.cosine"] = np.einsum("ij,ij->i", heading, directions[resource])
        found[f"factors.{rank}.focus"] = np.linalg.norm(heading, axis=1)
    return found


def _leading_vectors(matrix: Any) -> Floats:
    """The right singular vectors by a few rounds of subspace iteration, each scaled by its relative squared value."""
    size, transposed = matrix.shape[1], matrix.T.tocsr()
    basis = np.random.default_rng(0).standard_normal((size, min(max(_RANKS), size)), np.float32)
    for _ in range(_ROUNDS):
        basis = transposed @ (matrix @ (transposed @ (matrix @ basis)))
        squares, rotation = np.linalg.eigh((basis.T @ basis).astype(float))
        basis = basis @ (rotation / np.sqrt(np.maximum(squares, squares[-1] * 1e-7) + 1e-30)).astype(np.float32)
    image = matrix @ basis
    squares, rotation = np.linalg.eigh(image.T @ image)
    return (basis @ (rotation * squares / (squares[-1] + 1e-30)))[:, ::-1]
