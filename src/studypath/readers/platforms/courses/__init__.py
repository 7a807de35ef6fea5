"""Exports of courses. Each reader gives a tree of parts, and `ingest.exports` does the rest for all of them."""
