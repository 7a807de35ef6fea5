"""Candidates, the ranker, the rules around them, and reasons."""
