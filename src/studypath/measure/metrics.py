"""Each list's metrics, for all lists at once.

`lists` is learners by places, and holds distinct resource numbers, best first, then `EMPTY`.
"""

import numpy as np
from numpy.typing import ArrayLike

from studypath.data.arrays import Floats, Ints, slices
from studypath.data.sparse import Sparse

EMPTY = -1
_SIMILARITIES_PER_BLOCK = 4_000_000


def answer_matrix(learners: Ints, resources: Ints, shape: tuple[int, int], gains: ArrayLike = 1) -> Sparse:
    """Learners by resources. A pair that is repeated counts once, with its first gain."""
    first = np.unique(learners.astype(np.int64) * shape[1] + resources, return_index=True)[1]
    return Sparse.from_entries(learners[first], resources[first], np.full(len(learners), gains)[first], shape)


def accuracy(lists: Ints, answers: Sparse, k: int) -> dict[str, Floats]:
    """NDCG, hit rate, precision, recall, MRR and MAP at `k`. A learner with no answer scores zero."""
    count, rows, gains = len(answers), answers.rows, answers.values.astype(float)

    def per_learner(owners: Ints, values: ArrayLike) -> Floats:
        return np.bincount(owners, np.full(len(owners), values, float), count).astype(float)

    def places_within(owners: Ints) -> Ints:
        return np.arange(len(owners)) - owners.searchsorted(owners)

    entry, place = (lists[rows, :k] == answers.columns[:, None]).nonzero()
    order = np.lexsort((place, rows[entry]))
    entry, rank = entry[order], place[order] + 1
    learner = rows[entry]
    found, hits_so_far = per_learner(learner, 1), places_within(learner) + 1

    ideal_rank = places_within(rows) + 1
    ideal = per_learner(rows, (ideal_rank <= k) * gains[np.lexsort((-gains, rows))] / np.log2(ideal_rank + 1))
    return {
        "ndcg": per_learner(learner, gains[entry] / np.log2(rank + 1)) / np.where(ideal > 0, ideal, 1),
        "hit_rate": (found > 0).astype(float),
        "precision": found / k,
        "recall": found / np.maximum(answers.lengths, 1),
        "mrr": per_learner(learner, (hits_so_far == 1) / rank),
        "map": per_learner(learner, hits_so_far / rank) / np.clip(answers.lengths, 1, k),
    }


def novelty(lists: Ints, users: Floats, learners: int) -> Floats:
    """The mean surprise of a list's resources, in bits, given how many of the learners used each. NaN if empty."""
    bits = np.log2((learners + 1) / (users.astype(float) + 1))
    filled = lists != EMPTY
    return _ratio((bits[lists] * filled).sum(1), filled.sum(1))


def diversity(lists: Ints, vectors: Sparse) -> Floats:
    """One minus the mean cosine of a list's pairs, for resources with these unit vectors. NaN if it has no pair."""
    row, place = (lists != EMPTY).nonzero()
    listed, number = np.unique(lists[row, place], return_inverse=True)
    # Empty places point at a last column, which stays zero.
    numbers = np.full(lists.shape, len(listed))
    numbers[row, place] = number
    vectors = vectors.take(listed)
    others = vectors.transposed()
    order = np.argsort(number, kind="stable")
    row, number, alike = row[order], number[order], np.zeros(len(row))
    height = min(_SIMILARITIES_PER_BLOCK // (len(listed) + 1), len(listed)) + 1
    cosines = np.zeros((height, len(listed) + 1), np.float32)
    for block in slices(len(listed), height):
        inside = slice(*number.searchsorted([block.start, block.stop]))
        own, second = number[inside, None], numbers[row[inside]]
        # Only the cells that are read are cleared, or the work would grow with the resources squared.
        cosines[own - block.start, second] = 0
        vectors.band(block).add_product(others, 1, cosines)
        alike[inside] = (cosines[own - block.start, second] * (own != second)).sum(1, dtype=float)
    lengths = np.bincount(row, minlength=len(lists))
    return np.clip(1 - _ratio(np.bincount(row, alike, len(lists)).astype(float), lengths * (lengths - 1)), 0, 1)


def _ratio(totals: Floats, counts: Ints) -> Floats:
    return totals / np.where(counts > 0, counts, np.nan)
