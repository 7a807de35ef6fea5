"""One learner's standing, read from the store."""

from studypath.data.feedback import TAKEN
from studypath.data.records import Event
from studypath.engine.standing import Standing
from studypath.search.spellings import keep_spellings
from studypath.serving.arguments import Id, Names, as_id, as_ids
from studypath.serving.live import Model
from studypath.store import Store


def standing_of(store: Store, model: Model, learner: Id | None, history: Names, now: float) -> Standing:
    """The resources of `history` count as taken after the learner's stored events, whatever their times."""
    keep_spellings(model.recommender.catalogue, store.folder)
    name = None if learner is None else as_id(learner)
    events, memberships = ([], []) if name is None else store.activity(name)
    statements = [] if name is None else store.statements(name)
    latest = max((event.time for event in events if event.time is not None), default=None) if history else None
    events += [Event("", resource, latest, TAKEN) for resource in as_ids(history)]
    return Standing(model.recommender, model.built, model.curriculum, now, name, events, memberships, statements)
