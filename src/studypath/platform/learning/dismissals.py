"""Saying "not interested" is an event. Undo removes it, since any event keeps a resource out of the list."""

from studypath.engine.standing import Standing
from studypath.store import Store
from studypath.store.aliases import LEARNER_NUMBER

DISMISS = "dismiss"

_REMOVE = f"""
    DELETE FROM events WHERE learner = {LEARNER_NUMBER}
    AND resource = (SELECT seq FROM resources WHERE id = ?) AND action = (SELECT seq FROM actions WHERE id = ?)
"""


def dismissed(standing: Standing) -> list[str]:
    return list(dict.fromkeys(one.resource for one in standing.events if one.action == DISMISS and one.resource))


def restore(store: Store, learner: str, resource: str) -> None:
    store.drain(learner)
    with store.database.transaction(write=True) as connection:
        connection.rows(_REMOVE, (learner, resource, DISMISS))
