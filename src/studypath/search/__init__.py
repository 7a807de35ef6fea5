"""Search by words, meaning and example, and queries over the graph."""
