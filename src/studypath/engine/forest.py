"""LightGBM's trees as arrays, evaluated for many candidates at once.

Following Lucchese et al.'s QuickScorer (2015), every split is tested for every row, and a failed test rules out the
leaves to its left. No step branches on the data, so the processor tests a whole vector of rows at a time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from studypath.data.arrays import Floats, Ints, kernel

MOST_LEAVES = 32
_EVERY_LEAF = 2**MOST_LEAVES - 1
_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class Forest:
    names: list[str]
    """The features that the trees use."""
    starts: Ints
    """Where each tree's splits begin."""
    feature: Ints
    threshold: Floats
    survivors: NDArray[np.uint32]
    """A bit for each leaf that is still possible when a split sends a row to the right."""
    leaves: Floats

    @staticmethod
    def from_lightgbm(trees: list[dict[str, Any]], names: list[str]) -> "Forest":
        """`trees` is the `tree_info` of a dumped model that was trained without missing values."""
        splits: list[tuple[int, float, int]] = []
        starts = [0]
        leaves = np.zeros((len(trees), MOST_LEAVES), np.float32)

        def walk(node: dict[str, Any], tree: int, first_leaf: int) -> int:
            if "split_feature" not in node:
                leaves[tree, first_leaf] = node["leaf_value"]
                return first_leaf + 1
            middle = walk(node["left_child"], tree, first_leaf)
            splits.append((node["split_feature"], node["threshold"], _EVERY_LEAF - (2**middle - 2**first_leaf)))
            return walk(node["right_child"], tree, middle)

        for number, tree in enumerate(trees):
            walk(tree["tree_structure"], number, 0)
            starts.append(len(splits))
        feature, exact, survivors = np.array(splits, float).reshape(-1, 3).T
        used, feature = np.unique(feature.astype(int), return_inverse=True)
        # Rounding a threshold down keeps every comparison with a single-precision feature as it was.
        threshold = exact.astype(np.float32)
        threshold = np.where(threshold > exact, np.nextafter(threshold, np.float32(-np.inf)), threshold)
        used_names = [names[number] for number in used]
        return Forest(used_names, np.array(starts), feature, threshold, survivors.astype(np.uint32), leaves)

    def __len__(self) -> int:
        return len(self.leaves)

    def predict(self, matrix: Floats) -> Floats:
        """The sum of the trees for a matrix whose first axis follows `names`."""
        out = np.zeros(matrix.shape[1:], np.float32)
        _add_trees(
            self.starts, self.feature, self.threshold, self.survivors, self.leaves, matrix.reshape(-1, out.size),
            np.zeros((len(matrix), _ROWS_AT_ONCE), np.float32), np.empty(_ROWS_AT_ONCE, np.uint32), out.reshape(-1),
        )  # fmt: skip
        return out


@kernel
def _add_trees(
    starts: Ints, feature: Ints, threshold: Floats, survivors: NDArray[np.uint32], leaves: Floats,
    matrix: Floats, tile: Floats, possible: NDArray[np.uint32], out: Floats,
) -> None:  # fmt: skip
    for begin in range(0, len(out), _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, len(out) - begin)
        for name in range(len(matrix)):
            for row in range(count):
                tile[name, row] = matrix[name, np.uint64(begin + row)]
        for tree in range(len(leaves)):
            for row in range(len(possible)):
                possible[row] = _EVERY_LEAF
            for split in range(starts[tree], starts[tree + 1]):
                tested, limit, kept = np.uint64(feature[split]), threshold[split], survivors[split]
                for row in range(len(possible)):
                    possible[row] &= kept if tile[tested, row] > limit else np.uint32(_EVERY_LEAF)
            for row in range(count):
                out[np.uint64(begin + row)] += leaves[tree, trailing_zeros(possible[row])]
