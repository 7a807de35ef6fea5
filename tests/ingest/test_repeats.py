from unittest.mock import patch

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.ingest.repeats import RepeatCounter


@settings(max_examples=50)
@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([None, 1.0, 2.0, 3.0])), max_size=8), max_size=10
    )
)
def test_repeats_are_numbered_across_chunks_and_spills(chunks):
    counter, numbers = RepeatCounter(), []
    with patch("studypath.ingest.repeats.SPILL_HASHES", 10):
        for chunk in chunks:
            events = pl.DataFrame(chunk, {"learner": pl.String, "time": pl.Float64}, orient="row").with_columns(id=None)
            numbers += counter.number(events).to_list()
    rows = [row for chunk in chunks for row in chunk]
    assert numbers == [rows[:at].count(row) for at, row in enumerate(rows)]
