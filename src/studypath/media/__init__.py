"""Recordings to timed segments: speech, slides and emphasis."""
