from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from studypath.paths.cover import cheapest_cover

OPTIONS = range(9)


@given(
    st.lists(st.lists(st.sampled_from(OPTIONS), min_size=1, max_size=4, unique=True), max_size=16),
    st.lists(st.integers(1, 60), min_size=len(OPTIONS), max_size=len(OPTIONS)),
)
def test_the_cover_is_as_cheap_as_any(needs, costs):
    def covers(chosen):
        return not any(map(set(chosen).isdisjoint, needs))

    subsets = (subset for size in range(len(OPTIONS) + 1) for subset in combinations(OPTIONS, size))
    least = min(sum(costs[option] for option in subset) for subset in subsets if covers(subset))
    chosen = cheapest_cover(needs, dict(enumerate(costs)))
    assert covers(chosen)
    assert sum(costs[option] for option in chosen) == least
