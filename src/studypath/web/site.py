"""What one running server holds, for its routes to use."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from studypath.platform.limits import Allowance
from studypath.platform.permissions import Permissions
from studypath.platform.signing_in import SigningIn
from studypath.serving.results import Recommendations
from studypath.workspace import Workspace

_Part = TypeVar("_Part")
_BURST_SECONDS, _BROWSERS_SHARE = 5, 1 / 50

Experiment = Callable[[str, str, dict[str, Any]], tuple[str, Recommendations] | None]
"""From a learner, where the list is shown, and the arguments of `recommend`: a variant and its list, or None.

It may run on the event loop, so it must not wait for a write.
"""


@dataclass(frozen=True)
class Options:
    public_url: str | None = None
    """The address at which people reach the server, where a proxy stands before it."""
    loopback: bool = True
    """Whether it listens on this machine alone."""
    upload_bytes: int = 2048 * 2**20
    requests_per_second: float = 5000
    """For each key. Each signed-in person, and each address without one, gets a fiftieth of it."""
    demo: Mapping[str, str] = field(default_factory=dict)
    """Accounts, by name and with a label, whose holders may each become any of the others."""

    @property
    def https(self) -> bool:
        return (self.public_url or "").startswith("https://")


class Site:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self.workspace, self.options = workspace, options
        self.store, self.standing, self.live = workspace._store, workspace._standing, workspace._live
        self.searcher = workspace._searcher
        self.accounts = workspace.accounts
        self.audit = self.accounts.audit
        self.permissions = Permissions(self.standing)
        self.signing_in = SigningIn(self.accounts)
        rate = options.requests_per_second
        self.key_requests = Allowance(rate * _BURST_SECONDS, rate)
        self.browser_requests = Allowance(rate * _BROWSERS_SHARE * _BURST_SECONDS, rate * _BROWSERS_SHARE)
        self.experiment: Experiment | None = None
        self._parts: dict[object, Any] = {}
        self._lock = threading.RLock()

    def part(self, make: Callable[["Site"], _Part]) -> _Part:
        """What `make` gives for this site, made on first use and then kept."""
        if make not in self._parts:
            with self._lock:
                if make not in self._parts:
                    self._parts[make] = make(self)
        return self._parts[make]
