"""How often one caller may do something. All that is kept of a caller is when they will have every turn again."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from studypath.platform.secrets import digest
from studypath.store.database import Connection, Database

_MOST_CALLERS = 100_000

_READ = "SELECT coalesce(max(expires), 0) FROM tickets WHERE digest = ? AND kind = 'turn'"
_WRITE = """
    INSERT INTO tickets (seq, digest, kind, account, expires) VALUES (?, ?, 'turn', 0, ?)
    ON CONFLICT (digest) DO UPDATE SET expires = excluded.expires
"""


class Rate(NamedTuple):
    burst: float
    """How many turns may be used at once."""
    seconds: float
    """The time in which one is regained."""

    def wait(self, rested: float, now: float) -> float:
        return max(rested - now - (self.burst - 1) * self.seconds, 0)

    def after(self, turns: int, rested: float, now: float) -> float:
        return max(rested, now) + turns * self.seconds


class Allowance:
    """Counted in this process, for what is asked too often to be written down."""

    def __init__(self, burst: float, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._clock = Rate(burst, 1 / per_second), clock
        self._rested: OrderedDict[Hashable, float] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, caller: Hashable) -> float:
        """Zero if a turn was taken; otherwise the seconds until there is one."""
        with self._lock:
            now = self._clock()
            rested = self._rested.pop(caller, now)
            wait = self._rate.wait(rested, now)
            self._rested[caller] = self._rate.after(not wait, rested, now)
            if len(self._rested) > _MOST_CALLERS:
                self._rested.popitem(last=False)
        return wait


class SharedTurns:
    """Counted in the database, for all servers. Each caller is a ticket of no account, and expires like one."""

    def __init__(self, database: Database, callers: Mapping[str, Rate]) -> None:
        self._database = database
        self._rates = {digest(f"turn {caller}"): rate for caller, rate in callers.items()}

    def take(self) -> float:
        """Zero if a turn was taken from each caller; otherwise the seconds until all have one."""
        # A flood of refused tries must not queue for the write lock.
        with self._database.connection() as connection:
            if wait := self._wait(connection):
                return wait
        with self._database.transaction(write=True) as connection:
            if not (wait := self._wait(connection)):
                self._spend(connection, 1)
        return wait

    def give_back(self) -> None:
        with self._database.transaction(write=True) as connection:
            self._spend(connection, -1)

    def _wait(self, connection: Connection) -> float:
        return max(rate.wait(connection.value(_READ, (key,)), time.time()) for key, rate in self._rates.items())

    def _spend(self, connection: Connection, turns: int) -> None:
        for key, rate in self._rates.items():
            rested = rate.after(turns, connection.value(_READ, (key,)), time.time())
            connection.rows(_WRITE, (connection.next_number("tickets"), key, rested))
        connection.rows("DELETE FROM tickets WHERE expires < ?", (time.time(),))
