"""What one running server holds, for its routes to use."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from studypath.platform.audit import AuditLog
from studypath.platform.permissions import Permissions
from studypath.workspace import Workspace

_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Options:
    public_url: str | None = None
    """The address at which people reach the server, where a proxy stands before it."""
    loopback: bool = True
    """Whether it listens on this machine alone."""
    upload_bytes: int = 2048 * 2**20
    requests_per_second: float = 5000
    """For each service or admin key. People, and their keys, get a hundredth of it."""
    demo: bool = False
    """Whoever is signed in may try the demo's other accounts."""


class Site:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self.workspace, self.options = workspace, options
        self.store, self.standing, self.live = workspace._store, workspace._standing, workspace._live
        self.accounts = workspace.accounts
        self.audit = AuditLog(self.store.database)
        self.permissions = Permissions(self.standing)
        self.frame_ancestors: Callable[[], list[str]] = list
        """The origins that may show these pages in a frame."""
        self._parts: dict[object, Any] = {}
        self._lock = threading.RLock()

    def part(self, make: Callable[["Site"], _Part]) -> _Part:
        """What `make` gives for this site, made on first use and then kept."""
        if make not in self._parts:
            with self._lock:
                if make not in self._parts:
                    self._parts[make] = make(self)
        return self._parts[make]
