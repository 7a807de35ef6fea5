"""The log of what each arm suggested, and what learners did with it afterwards."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.data.arrays import Floats
from studypath.data.records import LEAVING
from studypath.data.rollup import FINISHED
from studypath.platform.experiments.design import Experiment
from studypath.store.database import Connection, Database
from studypath.store.events import MICROSECONDS, TIME_LIMIT
from studypath.store.statements import opted_out
from studypath.store.suppressions import LEARNER, Suppressions
from studypath.store.transaction import write_transaction

_MOST_BUFFERED = 500_000
"""While an ingest holds the database, more than these are dropped, from every arm alike."""

_ADD = """
    INSERT INTO impressions (arm, learner, resource, microseconds, surface, place) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO NOTHING
"""
_SHOWN = "SELECT learner, count(*) FROM impressions WHERE arm = ? GROUP BY learner"
# CROSS JOIN keeps SQLite to this order, in which each event of the arm's learners is read once.
_TAKEN_UP = f"""
    SELECT learner, count(*), sum(completed) FROM (
        SELECT shown.learner,
            max(CASE WHEN actions.id = 'complete' OR progress >= {FINISHED} THEN 1 ELSE 0 END) AS completed
        FROM (SELECT DISTINCT learner FROM impressions WHERE arm = ?) AS joined
        CROSS JOIN events CROSS JOIN impressions AS shown CROSS JOIN actions
        WHERE events.learner = joined.learner AND events.microseconds BETWEEN ? AND ?
            AND shown.learner = joined.learner AND shown.arm = ? AND shown.resource = events.resource
            AND events.microseconds >= shown.microseconds
            AND actions.seq = events.action AND actions.id NOT IN {("dislike", "dismiss", *LEAVING)}
        GROUP BY shown.learner, shown.resource
    ) AS taken GROUP BY learner
"""
_LOG = """
    SELECT arms.name, learners.id, resources.id, microseconds, surface, impressions.place
    FROM impressions JOIN arms ON arms.seq = arm JOIN learners ON learners.seq = learner
    JOIN resources ON resources.seq = resource
    WHERE experiment = ? ORDER BY microseconds, learner, impressions.place, resource LIMIT ? OFFSET ?
"""


@dataclass(frozen=True)
class Impression:
    """The first time that a resource was suggested to a learner."""

    arm: str
    learner: str
    resource: str
    time: float
    surface: str
    """`home` or `api`."""
    place: int
    """On its page of the list, from 1."""


class Outcomes(NamedTuple):
    """One arm's counts of distinct resources, for each of its learners."""

    shown: Floats
    clicked: Floats
    completed: Floats


class ImpressionBuffer:
    """Adding never waits for the database. `flush` does, from another thread."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._waiting: dict[tuple[int, int, str, str], tuple[int, str, int]] = {}

    def add(self, experiment: int, arm: int, learner: str, surface: str, resources: Iterable[str]) -> None:
        # Whole seconds, since many platforms time their events no finer.
        now = int(time.time()) * int(MICROSECONDS)
        with self._lock:
            for place, resource in enumerate(resources if len(self._waiting) < _MOST_BUFFERED else (), 1):
                self._waiting.setdefault((experiment, arm, learner, resource), (now, surface, place))

    def flush(self) -> None:
        with self._lock:
            taken, self._waiting = self._waiting, {}
        if not taken:
            return
        try:
            with write_transaction(self._database) as transaction:
                connection = transaction.connection
                # A learner may have been erased, or have opted out, since their list was shown.
                gone = {*Suppressions(connection).barred(LEARNER, {key[2] for key in taken}), *opted_out(connection)}
                taken = {key: shown for key, shown in taken.items() if key[2] not in gone}
                arms = {number: _arm_numbers(connection, number) for number in {key[0] for key in taken}}
                learners = transaction.numbers("learners", (key[2] for key in taken))
                resources = transaction.numbers("resources", (key[3] for key in taken))
                rows = [
                    (arms[experiment][arm], learners[learner], resources[resource], *shown)
                    for (experiment, arm, learner, resource), shown in taken.items()
                ]
                connection.execute_many(_ADD, rows)
        except BaseException:
            with self._lock:
                self._waiting |= taken
            raise


def outcomes(database: Database, experiment: Experiment) -> list[Outcomes]:
    """An event counts if it is on a suggested resource, from its first showing until the experiment stops."""
    period = [round(at * MICROSECONDS) for at in (int(experiment.started), experiment.stopped or TIME_LIMIT)]
    found = []
    with database.transaction() as connection:
        for arm in _arm_numbers(connection, experiment.number):
            taken = {learner: counts for learner, *counts in connection.rows(_TAKEN_UP, (arm, *period, arm))}
            rows = [(shown, *taken.get(learner, (0, 0))) for learner, shown in connection.rows(_SHOWN, (arm,))]
            found.append(Outcomes(*np.array(rows, float).reshape(-1, 3).T))
    return found


def logged(database: Database, experiment: Experiment, limit: int, offset: int) -> list[Impression]:
    """The earliest first."""
    with database.connection() as connection:
        rows = connection.rows(_LOG, (experiment.number, limit, offset))
    return [Impression(arm, learner, item, at / MICROSECONDS, *rest) for arm, learner, item, at, *rest in rows]


def _arm_numbers(connection: Connection, experiment: int) -> list[int]:
    return [seq for (seq,) in connection.rows("SELECT seq FROM arms WHERE experiment = ? ORDER BY seq", (experiment,))]
