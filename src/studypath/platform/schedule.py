"""Rebuilds by the clock. Any running server starts one that is due, and only one server does."""

import json
import re
import time
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.identity import Identity
from studypath.platform.jobs import Job, Jobs
from studypath.store import Store

Every = Literal["hour", "day", "week"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


@dataclass(frozen=True)
class Rule:
    every: Every
    at: str = "03:00"
    """Hours and minutes. An hourly rule uses only the minutes."""
    weekday: Weekday = "sunday"
    """For a weekly rule."""
    timezone: str = "UTC"

    def check(self) -> None:
        if self.every not in get_args(Every) or self.weekday not in WEEKDAYS:
            raise StudypathError("A schedule repeats every hour, day or week, and its weekday is one such as sunday.")
        if not re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]", self.at):
            raise StudypathError(f"The time must look like 03:00, and {self.at!r} does not.")
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError, ImportError, TypeError):
            raise StudypathError(f"{self.timezone!r} is not a time zone. Use a name such as Europe/Paris.") from None

    def next_after(self, moment: float) -> float:
        """A time that the clocks skip counts as the hour after, and one that they repeat comes once."""
        hour, minute = map(int, self.at.split(":"))
        now = datetime.fromtimestamp(moment, ZoneInfo(self.timezone)).replace(minute=minute, second=0, microsecond=0)
        if self.every == "hour":
            return now.timestamp() + 3600 * (now.timestamp() <= moment)
        days = (now.replace(hour=hour, fold=0) + timedelta(days=ahead) for ahead in count())
        fitting = (day for day in days if self.every == "day" or WEEKDAYS[day.weekday()] == self.weekday)
        return next(day.timestamp() for day in fitting if day.timestamp() > moment)


@dataclass(frozen=True)
class Timetable:
    rule: Rule | None
    due: float | None


class Schedule:
    """Of one kind of job."""

    def __init__(self, store: Store, kind: str = "build") -> None:
        self._database, self._kind = store.database, kind

    def get(self) -> Timetable:
        with self._database.connection() as connection:
            rows = connection.rows("SELECT rule, due FROM schedules WHERE kind = ?", (self._kind,))
        return Timetable(Rule(**json.loads(rows[0][0])), rows[0][1]) if rows else Timetable(None, None)

    def set(self, rule: Rule | None, who: Identity | None = None) -> Timetable:
        """None turns it off."""
        if rule:
            rule.check()
        with self._database.transaction(write=True) as connection:
            connection.rows("DELETE FROM schedules WHERE kind = ?", (self._kind,))
            if rule:
                row = connection.next_number("schedules"), self._kind, json.dumps(asdict(rule))
                connection.insert("schedules", ("seq", "kind", "rule", "due"), [(*row, rule.next_after(time.time()))])
        AuditLog(self._database).add(who, "schedule.set", self._kind, **(asdict(rule) if rule else {"every": "never"}))
        return self.get()

    def start_if_due(self, jobs: Jobs, now: float) -> Job | None:
        """Times that passed while no server ran are made up for with one job."""
        timetable = self.get()
        if timetable.rule is None or timetable.due is None or timetable.due > now:
            return None
        sql = "UPDATE schedules SET due = ? WHERE kind = ? AND due <= ? RETURNING seq"
        with self._database.transaction(write=True) as connection:
            claimed = connection.rows(sql, (timetable.rule.next_after(now), self._kind, now))
        return jobs.submit(self._kind) if claimed else None
