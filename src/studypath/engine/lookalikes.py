"""Each resource as a weighted sum of others that resemble it, so that a new one can borrow their activity.

The weights come from a ridge regression on its nearest neighbours, as in locally linear embedding (Roweis and Saul,
2000). Unlike raw similarities, they do not count ten near-copies of one course as ten opinions.
"""

from collections.abc import Mapping
from typing import cast

import numpy as np

from studypath.data.arrays import Ints, in_parallel, slices
from studypath.data.sparse import Sparse
from studypath.models import Scorer
from studypath.models.content import ContentScorer
from studypath.models.listing import ListingScorer

_NEIGHBOURS, _PENALTY = 32, 2.0
_WEIGHTS = {"text": 1.0, "graph": 0.5}
_LISTING_WEIGHT, _LISTING_REACH = 0.5, 8.0
_ROWS_PER_JOB = 512


def lookalikes(scorers: Mapping[str, Scorer], resources: Ints) -> Sparse:
    """Resources by resources, with rows for the given resources alone."""
    contents = [(cast(ContentScorer, scorers[name]), weight) for name, weight in _WEIGHTS.items()]
    listing = cast(ListingScorer, scorers[ListingScorer.name])
    size = len(listing.table)
    chosen = Sparse.one_per_row(resources, 1, size)
    near = listing.table + listing.table.transposed()
    near = chosen.times(near.with_values(_LISTING_WEIGHT * near.values**0.25))
    for scorer, weight in contents:
        near += chosen.with_values(2 * weight).times(scorer.cosines())
    near = near.pruned(_NEIGHBOURS)

    # Column 0 is the resource itself. It also pads a short row, in places that `real` leaves out.
    real = np.arange(_NEIGHBOURS) < near.lengths[:, None]
    groups = np.tile(resources.astype(np.int32)[:, None], (1, _NEIGHBOURS + 1))
    groups[:, 1:][real] = near.columns

    def solve(rows: slice) -> np.ndarray:
        group, used = groups[rows], real[rows]
        place = listing.listed[group]
        kernel = _LISTING_WEIGHT * np.exp(-np.abs(place[:, :, None] - place[:, None, 1:]) / _LISTING_REACH)
        members, others = Sparse.one_per_row(group.ravel(), 1, size), group[:, 1:].repeat(_NEIGHBOURS + 1, 0)
        for scorer, weight in contents:
            for view in scorer.views.values():
                kernel += weight * members.similarity_at(view, view, others).reshape(kernel.shape)
        among = kernel[:, 1:] * used[:, :, None] * used[:, None, :] + _PENALTY * np.eye(_NEIGHBOURS)
        return np.linalg.solve(among, (kernel[:, 0] * used)[..., None])[..., 0][used]

    weights = np.concatenate([np.zeros(0), *in_parallel(solve, slices(len(groups), _ROWS_PER_JOB))])
    return Sparse.from_entries(resources[near.rows], near.columns, weights, (size, size))
