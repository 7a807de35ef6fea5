"""From enrolments to who is a member of each course, and who has joined or left it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from studypath.data.records import CONCLUDES, LEARNER_ROLE, Event, Member
from studypath.store.events import MICROSECONDS
from studypath.store.transaction import Transaction

# A deleted enrolment `ends` at its deletion, unless a school's roster had given it an earlier date.
_OF_COURSE = """
    SELECT enrolments.seq, learner, learners.id, role, starts, ends, held,
        enrolments.gone OR coalesce(mirror.gone, FALSE) OR learner IN (SELECT learner FROM barred),
        NOT enrolments.gone OR (enrolments.school IS NOT NULL AND coalesce(ends <> enrolments.changed, TRUE))
    FROM enrolments JOIN learners ON learners.seq = learner LEFT JOIN mirror ON mirror.id = via
    WHERE enrolments.course = ? AND role IS NOT NULL ORDER BY enrolments.seq
"""


class _Enrolment(NamedTuple):
    seq: int
    number: int
    learner: str
    role: str
    starts: float | None
    ends: float | None
    held: bool | None
    dropped: bool
    ends_by_date: bool


class Settlement:
    """Removes those who have left. The `members` and `events` are for the caller to add."""

    def __init__(self, transaction: Transaction, now: float, outsiders: Collection[str]) -> None:
        """`outsiders` are the roles that make nobody a member."""
        self._transaction, self._connection = transaction, transaction.connection
        self._now, self._outsiders = now, outsiders
        self.members: list[Member] = []
        self.events: list[Event] = []

    def lapsed(self) -> list[str]:
        """The courses in which an enrolment has run out since it was stored."""
        sql = "SELECT DISTINCT course FROM enrolments WHERE held AND ends <= ? ORDER BY course"
        return [course for (course,) in self._connection.rows(sql, (self._now,))]

    def settle(self, course: str) -> None:
        rows = list(map(_Enrolment._make, self._connection.rows(_OF_COURSE, (course,))))
        people: dict[int, list[_Enrolment]] = {}
        for row in rows:
            people.setdefault(row.number, []).append(row)
        leavers = [own for own in people.values() if not self._settle_person(course, own)]
        if people:
            self._remove(course, leavers, any(self._holds(row) and row.role == LEARNER_ROLE for row in rows))
        flags = [(self._holds(row), row.seq) for row in rows if row.held != self._holds(row)]
        self._connection.execute_many("UPDATE enrolments SET held = ? WHERE seq = ?", flags)

    def _holds(self, row: _Enrolment) -> bool:
        return not row.dropped and row.role not in self._outsiders and (row.ends is None or row.ends > self._now)

    def _settle_person(self, course: str, own: Sequence[_Enrolment]) -> bool:
        """Whether they are a member."""
        learner, holding = own[0].learner, list(filter(self._holds, own))
        was_member = any(row.held for row in own)
        settled = any(row.held is not None and row.role not in self._outsiders for row in own)
        studies = any(row.role == LEARNER_ROLE for row in own)
        if holding:
            role = next((row.role for row in holding if row.role != LEARNER_ROLE), LEARNER_ROLE)
            self.members.append(Member(learner, course, role))
            start = min(self._past(row.starts for row in holding), default=None)
            if settled and not was_member:
                self.events.append(Event(learner, course, self._after_all(own[0], start), "enrol"))
            elif not settled and role == LEARNER_ROLE and start is not None:
                self.events.append(Event(learner, course, start, "enrol"))
        elif was_member or (studies and not settled):
            end = max(self._past(row.ends for row in own), default=None)
            ran_out = self._past(row.ends for row in own if row.ends_by_date and (row.held or not was_member))
            self.events.append(
                Event(learner, course, self._after_all(own[0], end), CONCLUDES if ran_out else "unenrol")
            )
        return bool(holding)

    def _past(self, times: Iterable[float | None]) -> list[float]:
        return [time for time in times if time is not None and time <= self._now]

    def _after_all(self, row: _Enrolment, stated: float | None) -> float:
        """The latest sign of membership decides access, so a change must come after all that the learner has done."""
        latest = self._connection.value("SELECT max(microseconds) FROM events WHERE learner = ?", (row.number,))
        return max(self._now if stated is None else stated, (latest or 0) / MICROSECONDS + 0.001)

    def _remove(self, course: str, leavers: Sequence[Sequence[_Enrolment]], has_learners: bool) -> None:
        former = [own[0] for own in leavers if any(row.held is not None or row.role == LEARNER_ROLE for row in own)]
        students = [own[0] for own in leavers if any(row.role == LEARNER_ROLE for row in own)]
        if students and not has_learners:
            # A course without a list of learners is open to all. One stays listed, and their leaving keeps them out.
            self.members.append(Member(students[0].learner, course))
            former.remove(students[0])
        resource = self._transaction.numbers("resources", [course])[course]
        sql = "DELETE FROM members WHERE learner = ? AND resource = ? RETURNING seq"
        for row in former:
            self._transaction.changes += len(self._connection.rows(sql, (row.number, resource)))
