"""Starting, stopping and reading experiments. One runs at a time, so that none disturbs another."""

import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import astuple

from studypath.platform.audit import AuditLog
from studypath.platform.bounds import is_row_number
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.experiments.design import Arm, Experiment, check_design
from studypath.platform.experiments.impressions import outcomes
from studypath.platform.experiments.results import Results, compared
from studypath.platform.identity import Identity
from studypath.platform.versions import Versions, no_such_version
from studypath.store import Store

MANY_SUGGESTIONS = 50_000
_KEPT_SECONDS = 300
_ARM_COLUMNS = "name", "weight", "model", "diversity", "popularity"
_ARMS = f"SELECT {', '.join(_ARM_COLUMNS)} FROM arms WHERE experiment = ? ORDER BY seq"


class Experiments:
    def __init__(self, store: Store) -> None:
        self._store, self._database, self._audit = store, store.database, AuditLog(store.database)

    def start(self, name: str, arms: Sequence[Arm], who: Identity | None = None) -> Experiment:
        """The first arm is the control. Two that are alike make an A/A run."""
        check_design(name, arms)
        versions = {arm.model for arm in arms if arm.model is not None}
        for version in versions:
            Versions(self._store).require_usable(version)
        with self._database.transaction(write=True) as connection:
            if running := connection.rows("SELECT name FROM experiments WHERE stopped IS NULL"):
                raise Conflict(f"The experiment {running[0][0]!r} is still running. Stop it first.")
            if gone := versions - {seq for (seq,) in connection.rows("SELECT seq FROM models")}:
                raise no_such_version(min(gone))
            number = connection.next_number("experiments")
            row = number, name.strip(), secrets.token_hex(16), time.time()
            connection.insert("experiments", ("seq", "name", "salt", "started"), [row])
            rows = [(seq, number, *astuple(arm)) for seq, arm in enumerate(arms, connection.next_number("arms"))]
            connection.insert("arms", ("seq", "experiment", *_ARM_COLUMNS), rows)
        self._audit.add(who, "experiment.start", experiment=number)
        return self.get(number)

    def stop(self, number: int, who: Identity | None = None) -> Experiment:
        """Everyone gets the usual lists again, and later events no longer count."""
        if self.get(number).stopped is None:
            with self._database.transaction(write=True) as connection:
                sql = "UPDATE experiments SET stopped = coalesce(stopped, ?) WHERE seq = ?"
                connection.rows(sql, (time.time(), number))
            self._audit.add(who, "experiment.stop", experiment=number)
        return self.get(number)

    def get(self, number: int) -> Experiment:
        if is_row_number(number) and (found := self._where("seq = ?", number)):
            return found[0]
        raise NotFound(f"There is no experiment {number}.")

    def all(self, limit: int = 100, offset: int = 0) -> list[Experiment]:
        """The latest first."""
        return self._where("TRUE ORDER BY seq DESC LIMIT ? OFFSET ?", limit, offset)

    def running(self) -> Experiment | None:
        return next(iter(self._where("stopped IS NULL")), None)

    def results(self, number: int) -> Results:
        experiment = self.get(number)
        return compared(experiment, outcomes(self._database, experiment))

    def _where(self, condition: str, *values: object) -> list[Experiment]:
        found = []
        with self._database.connection() as connection:
            sql = f"SELECT seq, name, salt, started, stopped FROM experiments WHERE {condition}"
            for number, name, *rest in connection.rows(sql, values):
                arms = connection.rows(_ARMS, (number,))
                found.append(Experiment(number, name, [_arm(*row) for row in arms], *rest))
        return found


class RecentResults:
    """Counting reads every impression, so the results of a large experiment are kept for a while."""

    def __init__(self, store: Store) -> None:
        self._experiments = Experiments(store)
        self._kept: dict[int, tuple[float, Results]] = {}
        self._lock = threading.Lock()

    def of(self, number: int, now: float) -> Results:
        experiment = self._experiments.get(number)
        with self._lock:
            until, results = self._kept.pop(number, (0, None))
            if results is None or now >= until or results.experiment != experiment:
                until, results = now + _KEPT_SECONDS, self._experiments.results(number)
            if sum(arm.suggestions for arm in results.arms) > MANY_SUGGESTIONS:
                self._kept[number] = until, results
            return results


def _arm(name: str, weight: float, model: int | None, diversity: float | None, popularity: int) -> Arm:
    return Arm(name, weight, model, diversity, bool(popularity))
