import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from studypath.data.sparse import Sparse, best

# Small whole numbers keep every sum exact, and make ties and cancellations common.
CELLS = st.sampled_from([0, 0, 0, 1, -1, 2, 3])
SIDES = st.integers(1, 7)


def matrices(height, width, cells=CELLS):
    return arrays(np.float32, (height, width), elements=cells, fill=st.nothing())


@st.composite
def factors(draw):
    height, middle, width = draw(st.integers(0, 7)), draw(SIDES), draw(SIDES)
    return draw(matrices(height, middle)), draw(matrices(middle, width))


def sparse(matrix):
    return Sparse.from_entries(*matrix.nonzero(), matrix[matrix != 0], matrix.shape)


def dense(matrix):
    return matrix.scipy().toarray()


@settings(max_examples=50)
@given(factors(), st.integers(0, 99))
def test_every_product_equals_the_dense_one(pair, seed):
    left, right = pair
    product = left @ right
    rng = np.random.default_rng(seed)
    wanted = rng.integers(right.shape[1], size=(len(left), 4), dtype=np.int32)
    added = np.ones(product.shape, np.float32)
    sparse(left).add_product(sparse(right), 2, added)
    assert_array_equal(sparse(right).after(left), product)
    rows, columns = (rng.permutation(side)[: side // 2 + 1] for side in right.shape)
    assert_array_equal(sparse(right).within(rows, columns).dense(), right[rows][:, columns])

    assert_array_equal(dense(sparse(left).times(sparse(right))), product)
    assert_array_equal(added, 1 + 2 * product)
    assert_array_equal(sparse(left).product_at(sparse(right), wanted), np.take_along_axis(product, wanted, 1))
    wanted %= len(right)
    similarity = sparse(left).similarity_at(sparse(right), sparse(right), wanted)
    assert_array_equal(similarity, np.take_along_axis(product @ right.T, wanted, 1))


@settings(max_examples=50)
@given(factors(), SIDES)
def test_a_pruned_product_keeps_the_largest_magnitudes_of_each_row(pair, keep):
    product = pair[0] @ pair[1]
    kept = dense(sparse(pair[0]).times(sparse(pair[1]), keep))
    assert_array_equal(kept[kept != 0], product[kept != 0])
    assert_array_equal(np.sort(-abs(kept))[:, :keep], np.sort(-abs(product))[:, :keep])
    assert (np.count_nonzero(kept, 1) <= keep).all()


def test_a_product_that_is_spread_over_threads_keeps_its_rows_in_order():
    rng = np.random.default_rng(0)
    left, right = (rng.integers(-1, 2, shape).astype(np.float32) for shape in ((1000, 9), (9, 6)))
    assert_array_equal(dense(sparse(left).times(sparse(right))), left @ right)


@settings(max_examples=30)
@given(matrices(5, 5), st.lists(st.integers(0, 4)))
def test_selections_and_sums_equal_the_dense_ones(matrix, rows):
    rows, held = np.array(rows, int), sparse(matrix)
    assert_array_equal(dense(held.take(rows)), matrix[rows])
    assert_array_equal(dense(held.where(held.values > 0)), np.maximum(matrix, 0))
    assert_array_equal(dense(held.without_diagonal()), matrix * (1 - np.eye(5)))
    assert_array_equal(dense(held.resized(7, 6)), np.pad(matrix, ((0, 2), (0, 1))))
    assert_array_equal([held.row_sums(), held.column_sums()], [matrix.sum(1), matrix.sum(0)])
    assert_allclose(np.linalg.norm(dense(held.unit_rows()), axis=1), matrix.any(1), rtol=1e-5)


@settings(max_examples=50)
@given(matrices(3, 9, st.sampled_from([-np.inf, -1, 0, 1, 2])), st.integers(0, 12))
def test_best_is_a_stable_sort_filled_with_minus_infinity(scores, count):
    for row, columns, values in zip(scores, *best(scores, count), strict=True):
        order = [column for column in np.argsort(-row, kind="stable") if row[column] > -np.inf]
        expected = [(column, row[column]) for column in order] + [(0, -np.inf)] * count
        assert list(zip(columns, values, strict=True)) == expected[:count]
