"""Search by words and meaning, over a positional index of the text that learners may read."""
