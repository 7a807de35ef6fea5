"""Retention periods, and the deletion of what has outlived them."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from studypath.data.records import JOINING_OR_LEAVING, LEAVING
from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.erasure.erasing import HOLD
from studypath.platform.identity import Identity
from studypath.platform.schedule import Rule, Schedule
from studypath.progress import Progress, silent
from studypath.store import Store, expiry
from studypath.store.database import Connection
from studypath.store.events import MICROSECONDS
from studypath.store.forgetting import personal_tables

RETENTION = "retention"
LONGEST_DAYS = 36_500

_NIGHTLY = Rule("day", "02:30")
_EVENTS_PER_TRANSACTION = 100_000
_NOT_HELD = f"coalesce(learner, 0) NOT IN (SELECT learner FROM requests WHERE kind = '{HOLD}')"
_LEAVING = f"(SELECT seq FROM actions WHERE id IN {LEAVING})"
# Someone who left a course and joined it again would be shut out if only their leaving were kept.
_EXPIRED_EVENT = f"""
    microseconds < ? AND {_NOT_HELD} AND NOT (
        action IN (SELECT seq FROM actions WHERE id IN {JOINING_OR_LEAVING}) AND EXISTS (
            SELECT 1 FROM events AS other
            WHERE other.learner = events.learner AND other.resource = events.resource AND other.action IN {_LEAVING}
        )
    )
"""
_WITHOUT_EVENTS = """
    DELETE FROM viewings WHERE learner = ? AND resource = ? AND NOT EXISTS (
        SELECT 1 FROM events WHERE events.learner = viewings.learner AND events.resource = viewings.resource
    )
"""
_EXPIRED = {
    "events": ("signals", f"microseconds < ? * {MICROSECONDS:.0f} AND {_NOT_HELD}"),
    "conversations": ("conversations", f"updated < ? AND {_NOT_HELD}"),
    "impressions": ("impressions", f"microseconds < ? * {MICROSECONDS:.0f} AND {_NOT_HELD}"),
    "uploads": ("jobs", "kind = 'upload' AND finished < ?"),
    "audit": (
        "audit",
        f"time < ? AND {_NOT_HELD} AND coalesce(account, 0) NOT IN (SELECT seq FROM accounts WHERE NOT {_NOT_HELD})",
    ),
}


@dataclass(frozen=True)
class Periods:
    """In days. None keeps things for good."""

    events: int | None = None
    conversations: int | None = None
    impressions: int | None = None
    uploads: int | None = None
    audit: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Retention:
    def __init__(self, store: Store, who: Identity | None = None) -> None:
        self._store, self._database, self._who = store, store.database, who

    def get(self) -> Periods:
        with self._database.connection() as connection:
            return Periods(**expiry.periods(connection))

    def set(self, **days: int | None) -> Periods:
        """Changes the periods that are named. Nothing is deleted until `apply`, which a server calls each night."""
        for kind, period in days.items():
            if kind not in _EXPIRED:
                raise StudypathError(f"Retention periods are for {', '.join(_EXPIRED)}; not for {kind!r}.")
            if period is not None and (type(period) is not int or not 1 <= period <= LONGEST_DAYS):
                raise StudypathError(f"The period for {kind} must be from 1 to {LONGEST_DAYS:,} days, not {period!r}.")
        with self._database.transaction(write=True) as connection:
            kept = [(kind, period) for kind, period in (expiry.periods(connection) | days).items() if period]
            connection.rows("DELETE FROM retention")
            connection.insert("retention", ("kind", "days"), kept)
        AuditLog(self._database).add(self._who, "retention.set", None, None, **days)
        if bool(kept) != bool((schedule := Schedule(self._store, RETENTION)).get().rule):
            schedule.set(_NIGHTLY if kept else None, self._who)
        return self.get()

    def apply(self, progress: Progress = silent) -> dict[str, int]:
        """Counts the deleted rows of each table. It may be stopped at any point, and spares learners under a hold."""
        from studypath.platform.erasure.files import clear_leftovers

        now, deleted = time.time(), {}
        horizons = {kind: now - days * expiry.DAY for kind, days in self.get().to_dict().items() if days}
        clear_leftovers(self._store)
        if "events" in horizons:
            deleted["events"] = self._expire_events(horizons["events"], progress)
        with self._database.transaction(write=True) as connection:
            for kind, horizon in horizons.items():
                table, condition = _EXPIRED[kind]
                deleted[table] = _delete(connection, table, condition, horizon)
            if any(deleted.values()):
                deleted["learners"] = _delete(connection, "learners", _nothing_held())
        if deleted := {table: count for table, count in deleted.items() if count}:
            AuditLog(self._database).add(self._who, "retention.apply", None, None, **deleted)
        self._store.scrub()
        return deleted

    def _expire_events(self, horizon: float, progress: Progress) -> int:
        """In short transactions, so that learners' events are recorded meanwhile."""
        sql = f"DELETE FROM events WHERE seq >= ? AND seq < ? AND {_EXPIRED_EVENT} RETURNING learner, resource"
        with self._database.connection() as connection:
            end, deleted = connection.next_number("events"), 0
        for start in range(1, end, _EVENTS_PER_TRANSACTION):
            with self._database.transaction(write=True) as connection:
                gone = connection.rows(sql, (start, start + _EVENTS_PER_TRANSACTION, round(horizon * MICROSECONDS)))
                pairs = {pair for pair in gone if pair[1] is not None}
                viewed = connection.find("viewings", ("learner", "resource"), ("learner", "resource"), sorted(pairs))
                connection.execute_many(_WITHOUT_EVENTS, viewed)
            deleted += len(gone)
            progress("Deleting expired events", start / end)
        return deleted


def apply_retention(store: Store, progress: Progress) -> dict[str, int]:
    """The job."""
    return Retention(store).apply(progress)


def _delete(connection: Connection, table: str, condition: str, *values: float) -> int:
    count = int(connection.value(f"SELECT count(*) FROM {table} WHERE {condition}", values))
    connection.rows(f"DELETE FROM {table} WHERE {condition}", values)
    return count


def _nothing_held() -> str:
    """An id is personal data too, so it goes with its last row."""
    tables = [table for table, columns in personal_tables().items() if "learner" in columns]
    return " AND ".join(f"NOT EXISTS (SELECT 1 FROM {table} WHERE learner = learners.seq)" for table in tables)
