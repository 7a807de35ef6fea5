"""Prerequisites as groups never ask for more than their author did."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from studypath.readers.platforms.courses.gates import after, all_of, any_of

NAMES = "abcd"
trees = st.recursive(
    st.sampled_from(NAMES),
    lambda inner: st.tuples(st.sampled_from([all, any]), st.lists(inner, min_size=1, max_size=3)),
)


def gate_of(tree):
    if isinstance(tree, str):
        return after(tree)
    gates = [gate_of(branch) for branch in tree[1]]
    return all_of(*gates) if tree[0] is all else any_of(gates)


def holds(tree, done):
    return done[tree] if isinstance(tree, str) else tree[0](holds(branch, done) for branch in tree[1])


@given(trees)
def test_groups_are_exact_unless_they_say_that_they_are_looser(tree):
    gate = all_of(gate_of(tree))
    named = [id for group in gate.needs for id in group]
    assert len(named) == len(set(named))
    for values in product([False, True], repeat=len(NAMES)):
        done = dict(zip(NAMES, values, strict=True))
        met = all(any(done[id] for id in group) for group in gate.needs)
        assert met == holds(tree, done) or (met and gate.loosened)
