"""How long each kind of data is kept."""

import math
import time

from studypath.store.database import Connection

DAY = 86_400


def periods(connection: Connection) -> dict[str, int]:
    """In days, for the kinds that have one."""
    return dict(connection.rows("SELECT kind, days FROM retention"))


def event_horizon(connection: Connection) -> float:
    """Events from before this time have expired, and are not stored."""
    return time.time() - DAY * periods(connection).get("events", math.inf)
