"""Accepts events while a long writer, such as an ingest, holds the database, and stores them once it has let go.

Rows leave the inbox in two steps: one transaction stores their events and moves `head.last_from_inbox` past them, and
a later one deletes them. So wherever a process dies, no event is lost or stored twice.
"""

import json
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from studypath.data.records import Event
from studypath.errors import StudypathError, Unavailable
from studypath.store import aliases
from studypath.store.database import Connection, Database, Locked, Row
from studypath.store.durable import sync_folder
from studypath.store.events import Activity, check, new_among, read_activity, record
from studypath.store.sqlite import SqliteDatabase
from studypath.store.transaction import write_transaction

FOLDER = "inbox"
PATIENCE_SECONDS = 1.0
"""Longer than short writers keep each other waiting, so that only a long one sends events to the inbox."""
MOVED_AT_ONCE = 5000

_LONGEST_ID = 2000
"""In bytes. PostgreSQL cannot index much more."""
_BEGIN_ON_POSTGRES = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({int.from_bytes(b'in-box')})"
_MOVED = "SELECT last_from_inbox FROM head"
_ANY = "SELECT 1 FROM inbox LIMIT 1"
_TABLE = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS inbox (seq INTEGER PRIMARY KEY, sender TEXT, id TEXT UNIQUE, event TEXT);
    CREATE INDEX IF NOT EXISTS inbox_by_sender ON inbox (sender);
"""


class _OwnFile(SqliteDatabase):
    """SQLite has one writer for each file."""

    def __init__(self, folder: Path, main: Database) -> None:
        super().__init__(folder)
        # Its faults are the main database's, for which a server asks callers to try again.
        self.name = f"{main.name} has an inbox, {self.name}, that"
        self._main = main

    def exists(self) -> bool:
        return self._path.exists()

    def create(self) -> None:
        """Whole or not at all. On a full disk a half-made one could not be read, and every list reads it."""
        folder = self._path.parent
        try:
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as parent:
                (draft := Path(parent, FOLDER)).mkdir()
                with closing(_OwnFile(draft, self._main)) as database, database.connection():
                    pass
                # Another process may have been first.
                with suppress(OSError):
                    draft.rename(folder)
            sync_folder(folder.parent)
        except OSError as error:
            raise Unavailable(f"The database {self.name} cannot be made: {error.strerror}.") from None

    def connect(self) -> Connection:
        connection = super().connect()
        connection.driver.executescript(_TABLE)
        return connection


class Inbox:
    """It lies in the database itself, or with `folder` in a SQLite file of its own there."""

    def __init__(self, database: Database, folder: Path | None = None) -> None:
        self._file = _OwnFile(folder, database) if folder else None
        self._database, self._holder = database, self._file or database
        self._locked_out = False
        """The last try for the write lock failed. Then only the mover tries, and callers need not wait."""
        self._mover: threading.Thread | None = None
        self._guard = threading.Lock()

    def close(self) -> None:
        self._holder.close()

    def record(self, events: Sequence[Event]) -> int:
        """Store the events, after those that wait, or else leave them waiting too. Counts the new ones."""
        for event in events:
            check(event)
        with suppress(Locked):
            if not self._locked_out and self._move_some(PATIENCE_SECONDS):
                with write_transaction(self._database, PATIENCE_SECONDS) as transaction:
                    return record(transaction, events)
        if not all(map(_surely_storable, events)):
            # Whatever fault the database finds must reach the caller, and not block the inbox.
            self.drain()
            with write_transaction(self._database) as transaction:
                return record(transaction, events)
        new = self._add(events)
        self._start_mover()
        return new

    def activity(self, learner: str) -> Activity:
        """With the learner's events that still wait."""
        if not self._rows(_ANY):
            with self._database.connection() as connection:
                return read_activity(connection, learner)
        # The inbox is read first, so that an event which moves meanwhile is found among the stored ones.
        rows = self._sent_by(learner)
        with self._database.transaction() as connection:
            stored, memberships = read_activity(connection, learner)
            waiting = new_among(connection, _unmoved(rows, connection.value(_MOVED)))
        return Activity([*stored, *(event._replace(learner=learner) for event in waiting)], memberships)

    def settle(self, patience: float = PATIENCE_SECONDS) -> None:
        """Store all that waits. If a writer is in the way for longer than `patience`, a thread does that later."""
        try:
            self._move_all(patience)
        except Locked:
            self._start_mover()
        except StudypathError:
            # What a fault leaves waiting is safe, and the next `record` reports the fault.
            pass

    def drain(self, learner: str | None = None) -> None:
        """Store all that waits, or fail as any writer would. With `learner`, only if some of it is theirs."""
        if learner is None or self._sent_by(learner):
            self._move_all(None)

    def rewrite(self) -> None:
        """So that a file of its own keeps no byte of the events that have left it."""
        if self._file and self._file.exists():
            self._file.rewrite(["inbox"])

    def _sent_by(self, learner: str) -> list[Row]:
        with self._database.connection() as connection:
            own = aliases.resolve(connection, "learners", [learner]).get(learner, learner)
        return self._rows("SELECT seq, event FROM inbox WHERE sender = ? ORDER BY seq", own)

    def _rows(self, sql: str, *parameters: object) -> list[Row]:
        if self._file and not self._file.exists():
            return []
        with self._holder.connection() as connection:
            return connection.rows(sql, parameters)

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """Under the inbox's own lock, so that its numbers follow the order of commits."""
        with self._holder.connection() as connection:
            connection.rows(_BEGIN_ON_POSTGRES if self._holder.shared else self._holder.begin_writing)
            yield connection
            connection.rows("COMMIT")

    def _add(self, events: Sequence[Event]) -> int:
        if self._file and not self._file.exists():
            self._file.create()
        with self._writing() as inbox, self._database.transaction() as connection:
            ids = [(event.id,) for event in events if event.id is not None]
            waiting = {id for (id,) in inbox.find("inbox", ("id",), ("id",), ids)}
            events = _with_own_ids(connection, [one for one in new_among(connection, events) if one.id not in waiting])
            first = max(inbox.next_number("inbox"), connection.value(_MOVED) + 1)
            rows = [
                (seq, event.learner, event.id, json.dumps(event, default=float))
                for seq, event in enumerate(events, first)
            ]
            inbox.insert("inbox", ("seq", "sender", "id", "event"), rows)
        return len(rows)

    def _move_all(self, patience: float | None) -> None:
        while not self._move_some(patience):
            pass

    def _move_some(self, patience: float | None) -> bool:
        """Whether all that waited is now stored."""
        if not (rows := self._rows(f"SELECT seq, event FROM inbox ORDER BY seq LIMIT {MOVED_AT_ONCE}")):
            return True
        with write_transaction(self._database, patience) as transaction:
            self._locked_out = False
            moved = transaction.connection.value(_MOVED)
            record(transaction, _unmoved(rows, moved))
            transaction.connection.rows("UPDATE head SET last_from_inbox = ?", (max(moved, rows[-1][0]),))
        with self._writing() as inbox:
            inbox.rows("DELETE FROM inbox WHERE seq <= ?", (rows[-1][0],))
        if emptied := len(rows) < MOVED_AT_ONCE or not self._rows(_ANY):
            self.rewrite()
        return emptied

    def _start_mover(self) -> None:
        with self._guard:
            self._locked_out |= self._mover is None
            if self._mover is None or not self._mover.is_alive():
                self._mover = threading.Thread(target=self._keep_moving, name="inbox", daemon=True)
                self._mover.start()

    def _keep_moving(self) -> None:
        """Outlasts any writer: one that is killed or is no ingest leaves the inbox as it is."""
        with suppress(StudypathError):
            while not self._retire():
                try:
                    self._move_all(PATIENCE_SECONDS)
                except Locked:
                    self._locked_out = True
        self._locked_out = False

    def _retire(self) -> bool:
        with self._guard:
            if not self._rows(_ANY):
                self._mover = None
            return self._mover is None


def _unmoved(rows: Sequence[Row], moved: int) -> list[Event]:
    return [Event(*json.loads(event)) for seq, event in rows if seq > moved]


def _with_own_ids(connection: Connection, events: Sequence[Event]) -> list[Event]:
    learners = aliases.resolve(connection, "learners", list({event.learner for event in events}))
    resources = aliases.resolve(connection, "resources", list({event.resource or "" for event in events}))
    return [
        Event._make([learners.get(learner, learner), resource and resources.get(resource, resource), *rest])
        for learner, resource, *rest in events
    ]


def _surely_storable(event: Event) -> bool:
    ids = [id for id in (event.learner, event.resource, event.action, event.id) if id]
    text = "".join([*ids, event.query or ""])
    sound = "\0" not in text and text.encode(errors="replace").decode() == text
    return sound and all(len(id.encode()) <= _LONGEST_ID for id in ids)
