"""What was found in a stored piece."""

from studypath.errors import StudypathError
from studypath.music.scores.analysis import ANALYSIS, Analysis
from studypath.store import Store


def analysis_of(store: Store, resource: str) -> Analysis:
    if (stored := store.traits(resource).get(ANALYSIS)) is None:
        raise StudypathError(f"No score has been ingested with the id {resource!r}.")
    return Analysis(**stored)
