from unittest.mock import patch

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.ingest.repeats import RepeatCounter


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=8), max_size=10))
def test_repeats_are_numbered_across_chunks_and_spills(chunks):
    counter, numbers = RepeatCounter(), []
    with patch("studypath.ingest.repeats.SPILL_HASHES", 10):
        for chunk in chunks:
            events = pl.DataFrame({"learner": pl.Series(chunk, dtype=pl.String)}).with_columns(id=None)
            numbers += counter.number(events).to_list()
    learners = [learner for chunk in chunks for learner in chunk]
    assert numbers == [learners[:at].count(learner) for at, learner in enumerate(learners)]
