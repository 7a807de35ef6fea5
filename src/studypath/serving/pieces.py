"""What was found in a stored piece."""

from studypath.errors import StudypathError
from studypath.music.scores.analysis import ANALYSIS, Analysis
from studypath.store import Store


def analysis_of(store: Store, resource: str) -> Analysis:
    """By id, or by a title that only one score has."""
    if stored := store.traits(resource).get(ANALYSIS):
        return Analysis(**stored)
    titled = (one.id for one in store.changes(0).resources if (one.title or "").casefold() == resource.casefold())
    found = {id: stored for id in titled if (stored := store.traits(id).get(ANALYSIS))}
    if not found:
        raise StudypathError(f"No score has been ingested with the id or title {resource!r}.")
    if len(found) > 1:
        raise StudypathError(f"Several scores are called {resource!r}. Give one of these ids: {', '.join(found)}.")
    return Analysis(**found.popitem()[1])
