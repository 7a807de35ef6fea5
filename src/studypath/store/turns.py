"""Locks for long work, such as a build. The system frees one when its holder dies, however it dies."""

import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from studypath.errors import StudypathError
from studypath.store.database import Connection, Database

_SECONDS_BETWEEN_TRIES, _SECONDS_BETWEEN_LOOKS = 0.05, 0.5
_TRY = "SELECT pg_try_advisory_lock(?)"


class Turn:
    """A lock on the file `name` in the folder, and on PostgreSQL one in the database, which reaches other machines too.

    Leaving the `with` block gives up whatever has been taken.
    """

    def __init__(self, database: Database, folder: Path, name: str) -> None:
        self._database, self._folder, self._name = database, folder, name
        self._file = FileLock(folder / name, thread_local=False)
        self._connection: Connection | None = None
        self._locked = False
        self._ended, self._keeper = threading.Event(), threading.Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._keeper.is_alive():
            self._keeper.join()
        if self._connection:
            # Closing alone frees it a moment later, when the next in line may have tried already.
            with suppress(self._database.driver_error):
                self._connection.rows("SELECT pg_advisory_unlock_all()")
        self._disconnect()
        self._file.release()

    def take(self, seconds: float = 0) -> bool:
        """False if another holds it for longer."""
        deadline = time.monotonic() + seconds
        while not (self._lock_file() and self._lock_database()):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_SECONDS_BETWEEN_TRIES)
        if self._database.shared:
            self._keeper.start()
        return True

    def _keep(self) -> None:
        """A restart of the database frees its locks."""
        while not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(StudypathError):
                self._lock_database()

    def _lock_file(self) -> bool:
        try:
            if not self._file.is_locked:
                self._file.acquire(blocking=False)
        except Timeout:
            return False
        except OSError as error:
            raise StudypathError(f"Cannot write in {self._folder}: {error.strerror}.") from None
        return True

    def _lock_database(self) -> bool:
        if not self._database.shared:
            return True
        if self._connection and not self._connection.is_alive():
            self._disconnect()
        try:
            self._connection = self._connection or self._database.connect()
            self._locked = self._locked or self._connection.value(_TRY, (zlib.crc32(self._name.encode()),))
        except self._database.driver_error as fault:
            raise self._database.explain(fault) from None
        return self._locked

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.driver.close()
        self._connection, self._locked = None, False
