"""What one running server holds, for its routes to use."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from studypath.engine.standing import Standing
from studypath.platform.limits import Allowance
from studypath.platform.permissions import Permissions
from studypath.platform.signing_in import SigningIn
from studypath.serving.arguments import Id, Names
from studypath.serving.live import LiveModel, Model
from studypath.serving.results import Recommendations
from studypath.serving.searching import Searcher
from studypath.web.edition import Edition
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
        self.workspace = Edition(workspace)
        """A new model may bring a new one, so only a `part` may keep it, or its `live` or `searcher`."""
        self.options, self.store = options, self.workspace.store
        self.accounts = workspace.accounts
        self.audit = self.accounts.audit
        self.permissions = Permissions(self.standing)
        self.signing_in = SigningIn(self.accounts)
        rate = options.requests_per_second
        self.key_requests = Allowance(rate * _BURST_SECONDS, rate)
        self.browser_requests = Allowance(rate * _BROWSERS_SHARE * _BURST_SECONDS, rate * _BROWSERS_SHARE)
        self.experiment: Experiment | None = None
        self._lasting: dict[object, Any] = {}
        self._lock = threading.RLock()

    @property
    def live(self) -> LiveModel:
        return self.workspace.live

    @property
    def searcher(self) -> Searcher:
        return self.workspace.searcher

    def current(self) -> Model:
        return self.live.current()

    def standing(self, learner: Id | None = None, history: Names = None) -> Standing:
        return self.workspace.standing(learner, history)

    def part(self, make: Callable[["Site"], _Part]) -> _Part:
        """What `make` gives for this site, made on first use, and again once the `workspace` has been replaced."""
        return self._kept(self.workspace.parts, make)

    def lasting(self, make: Callable[["Site"], _Part]) -> _Part:
        """The same, for what stays as long as the server runs."""
        return self._kept(self._lasting, make)

    def _kept(self, parts: dict[object, Any], make: Callable[["Site"], _Part]) -> _Part:
        if make not in parts:
            with self._lock:
                if make not in parts:
                    parts[make] = make(self)
        return parts[make]
