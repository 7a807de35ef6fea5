"""Concepts and skills in a corpus: where each is named, and which resources teach it."""

from studypath.graph.concepts.extraction import extract_concepts

__all__ = ["extract_concepts"]
