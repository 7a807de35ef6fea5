"""How often one caller may do something. The counts live in this process, and are lost when it stops."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

_MOST_CALLERS = 100_000


class Allowance:
    """Each caller may use `burst` turns at once, and regains `per_second` of them."""

    def __init__(self, burst: float, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._burst, self._per_second, self._clock = burst, per_second, clock
        self._left: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, caller: Hashable) -> float:
        """Zero if a turn was taken; otherwise the seconds until there is one."""
        return self._spend(caller, 1)

    def give_back(self, caller: Hashable) -> None:
        self._spend(caller, -1)

    def _spend(self, caller: Hashable, turns: int) -> float:
        with self._lock:
            now = self._clock()
            left, then = self._left.pop(caller, (self._burst, now))
            left = min(self._burst, left + (now - then) * self._per_second)
            self._left[caller] = left - turns * (left >= turns), now
            if len(self._left) > _MOST_CALLERS:
                self._left.popitem(last=False)
        return max(turns - left, 0) / self._per_second
