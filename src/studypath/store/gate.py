"""Keeps erased learners out of an ingest, also under ids that its aliases reveal for the first time."""

from collections import defaultdict
from collections.abc import Sequence

from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection
from studypath.store.expiry import event_horizon
from studypath.store.forgetting import forget, ids_of
from studypath.store.suppressions import LEARNER, Suppressions

_HAS_PAST = """
    SELECT 1 FROM events WHERE learner = ? AND seq < ? UNION ALL SELECT 1 FROM accounts WHERE learner = ?
    UNION ALL SELECT 1 FROM requests WHERE learner = ? LIMIT 1
"""


class Gate:
    """Lasts for one write transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.suppressions, self.horizon = Suppressions(connection), event_horizon(connection)
        self._first_learner, self._first_event = connection.next_number("learners"), connection.next_number("events")
        self.removed = 0
        """How many learners this ingest stored before it found that they had been erased."""
        self.doubted: set[str] = set()
        """Learners from before this ingest whom an alias joins to an erased one. One wrong row must erase nobody."""

    def follow(self, pairs: Sequence[tuple[str, str]]) -> set[str]:
        """Each pair is two ids of one learner. Gives those that are erased learners', and suppresses the new ones."""
        others = defaultdict(list)
        for one, other in pairs:
            others[one].append(other)
            others[other].append(one)
        barred = self.suppressions.barred(LEARNER, others)
        waiting = list(barred)
        while waiting:
            known = waiting.pop()
            for id in others[known]:
                if id not in barred:
                    found = dict.fromkeys(self._give_up(id, barred[known]), barred[known])
                    self.suppressions.add(LEARNER, found)
                    barred |= found
                    waiting += found
        return set(barred)

    def _give_up(self, id: str, erasure: int) -> list[str]:
        """All the ids that go with this one, after removing what this ingest has stored under them."""
        connection = self._connection
        learner = connection.value(f"SELECT {LEARNER_NUMBER}", (id,))
        if learner is None:
            return [id]
        # A new learner may have been joined to an old one meanwhile.
        if learner < self._first_learner or connection.rows(_HAS_PAST, (learner, self._first_event, learner, learner)):
            self.doubted.add(id)
            return []
        ids = ids_of(connection, [learner])
        forget(connection, [learner])
        connection.rows("UPDATE erasures SET scrubbed = FALSE WHERE seq = ?", (erasure,))
        self.removed += 1
        return list(ids)
