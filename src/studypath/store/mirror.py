"""The rows of a platform's catalogue and rosters as it last gave them."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any

from studypath.store.database import Row
from studypath.store.merge import Added
from studypath.store.transaction import Transaction

_COLUMNS = {
    "mirror": ("id", "kind", "course", "school", "fields", "gone", "changed"),
    "enrolments": ("id", "learner", "course", "via", "school", "role", "starts", "ends", "gone", "changed"),
}
_CLASSES = ("classes", "section")


def _digest(id: str) -> str:
    return blake2b(id.encode(), digest_size=12).hexdigest()


class Mirror:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction, self._connection = transaction, transaction.connection
        self.catalogues: dict[str, None] = {}
        """The courses whose rows have changed, in order."""
        self.rosters: dict[str, None] = {}
        """The courses whose members may have."""

    def add_rows(self, rows: Sequence[Mapping[str, Any]]) -> Added:
        added, changes = self._upsert("mirror", rows)
        courses = dict.fromkeys(row["course"] for pair in changes for row in pair if row and row["course"])
        self.catalogues |= courses
        self.rosters |= dict.fromkeys(row["course"] for _, row in changes if row["course"] and row["kind"] in _CLASSES)
        return added

    def add_enrolments(self, rows: Sequence[Mapping[str, Any]]) -> Added:
        numbers = self._transaction.numbers("learners", (row["learner"] for row in rows if row["learner"]))
        keyed = [{**row, "id": _digest(row["id"]), "learner": numbers.get(row["learner"])} for row in rows]
        added, changes = self._upsert("enrolments", keyed)
        for before, after in changes:
            self.rosters |= dict.fromkeys(row["course"] for row in (before, after) if row and row["course"])
            if before and before["learner"] and any(before[name] != after[name] for name in ("learner", "course")):
                self._leave_behind(before)
        return added

    def _leave_behind(self, enrolment: Mapping[str, Any]) -> None:
        """An enrolment that has moved to another course or learner has ended where it was."""
        seq = self._connection.next_number("enrolments")
        held = self._connection.value("SELECT held FROM enrolments WHERE id = ?", (enrolment["id"],))
        ended = {**enrolment, "seq": seq, "id": f"moved:{seq}", "gone": True, "ends": None, "held": held}
        self._connection.insert("enrolments", list(ended), [tuple(ended.values())])
        self._connection.rows("UPDATE enrolments SET held = NULL WHERE id = ?", (enrolment["id"],))

    def _upsert(self, table: str, rows: Sequence[Mapping[str, Any]]) -> tuple[Added, list[tuple[Any, dict[str, Any]]]]:
        """Also each changed row before and after. An older version changes nothing, and a deletion erases nothing."""
        columns = _COLUMNS[table]
        found = self._connection.find(table, columns, ("id",), [(id,) for id in {row["id"] for row in rows}])
        stored = {row[0]: dict(zip(columns, row, strict=True)) for row in found}
        latest = dict(stored)
        for row in rows:
            old, new = latest.get(row["id"]), {name: row[name] for name in columns}
            if old and None not in (old["changed"], new["changed"]) and new["changed"] < old["changed"]:
                old, new = new, old
            if old and new["gone"]:
                new = {name: old[name] if value is None else value for name, value in new.items()}
            latest[row["id"]] = new
        self._write(table, [row for id, row in latest.items() if row != stored.get(id)], stored)
        changes = [
            (stored.get(id), row)
            for id, row in latest.items()
            if id not in stored or any(row[name] != stored[id][name] for name in columns[:-1])
        ]
        new_rows = len(latest) - len(stored)
        return Added(new_rows, len(changes) - new_rows, len(rows) - len(changes)), changes

    def _write(self, table: str, rows: Sequence[dict[str, Any]], stored: Collection[str]) -> None:
        columns = _COLUMNS[table]
        new = enumerate((row for row in rows if row["id"] not in stored), self._connection.next_number(table))
        self._connection.insert(table, ("seq", *columns), [(seq, *row.values()) for seq, row in new])
        sql = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
        self._connection.execute_many(sql, [(*row.values(), row["id"]) for row in rows if row["id"] in stored])

    def bar(self, people: Mapping[str, bool]) -> int:
        """Whether each is barred from every course. Returns for how many that is news."""
        sql = (
            "SELECT id, learner FROM barred JOIN learners ON seq = learner "
            "UNION ALL SELECT id, learner FROM barred JOIN learner_aliases USING (learner)"
        )
        before: dict[str, int] = dict(self._connection.rows(sql))
        freed = {number for id, number in before.items() if people.get(id) is False}
        named = self._transaction.numbers("learners", (id for id in people if people[id] and id not in before))
        self._connection.insert("barred", ("learner",), [(number,) for number in set(named.values())])
        self._connection.execute_many("DELETE FROM barred WHERE learner = ?", [(number,) for number in freed])
        for number in (*freed, *named.values()):
            courses = self._connection.rows("SELECT course FROM enrolments WHERE learner = ?", (number,))
            self.rosters |= dict.fromkeys(course for (course,) in courses)
        return len(freed) + len(named)

    def keep_only(self, kind: str, schools: Iterable[str], ids: Iterable[str]) -> int:
        """Marks the schools' other rows of this kind as gone, and counts them."""
        enrolments = kind == "enrollments"
        table, kept = ("enrolments", set(map(_digest, ids))) if enrolments else ("mirror", set(ids))
        sql = f"SELECT id, course, school, {'NULL' if enrolments else 'kind'} FROM {table} WHERE NOT gone"
        listed = set(schools)
        absent = {
            id: course
            for id, course, school, of_kind in self._connection.rows(f"{sql} AND school IS NOT NULL")
            if school in listed and of_kind in (None, kind) and id not in kept
        }
        self._connection.execute_many(f"UPDATE {table} SET gone = TRUE WHERE id = ?", [(id,) for id in absent])
        self.rosters |= dict.fromkeys(absent.values())
        self.catalogues |= dict.fromkeys(() if enrolments else absent.values())
        return len(absent)

    def find(self, ids: Iterable[str]) -> list[Row]:
        """The id, course and fields of those that are mirrored."""
        return self._connection.find("mirror", ("id", "course", "fields"), ("id",), [(id,) for id in ids])

    def of_course(self, course: str) -> list[Row]:
        """Its rows, and then those that belong to one of its parts."""
        sql = "SELECT id, kind, gone, fields FROM mirror WHERE course {} ORDER BY seq"
        of_parts = "IN (SELECT id FROM mirror WHERE course = ? AND id <> course)"
        rows = [row for which in ("= ?", of_parts) for row in self._connection.rows(sql.format(which), (course,))]
        return [(id, kind, bool(gone), json.loads(fields or "{}")) for id, kind, gone, fields in rows]

    def swap_outline(self, course: str, outline: Mapping[str, Any]) -> dict[str, Any]:
        """Keeps what the course's rows come to, and returns what they came to before."""
        row = dict.fromkeys(_COLUMNS["mirror"]) | {"id": f"outline:{course}", "fields": json.dumps(outline)}
        before = self.find([f"outline:{course}"])
        self._upsert("mirror", [row | {"gone": False}])
        return dict(json.loads(before[0][2])) if before else {}

    def roles(self, prefix: str) -> list[Row]:
        """Learner, course, role and whether it is over, for the courses whose ids start so. Aliases have rows too."""
        sql = """
            SELECT known.id, course, role, gone FROM enrolments
            JOIN (SELECT id, seq FROM learners UNION ALL SELECT id, learner FROM learner_aliases) AS known
            ON known.seq = enrolments.learner WHERE course LIKE ?
        """
        return self._connection.rows(sql, (f"{prefix}%",))
