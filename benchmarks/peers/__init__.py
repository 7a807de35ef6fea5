"""Other recommenders. Each `with_` module runs in its own environment, where studypath is not installed."""
