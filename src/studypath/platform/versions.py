"""The models that are kept, and going back to one of them."""

from dataclasses import asdict, dataclass
from typing import Any

from studypath.engine.validation import Validation
from studypath.errors import StudypathError
from studypath.platform.audit import AuditLog
from studypath.platform.errors import Conflict, NotFound
from studypath.platform.identity import Identity
from studypath.serving.live import LiveModel
from studypath.store import Store

_RECORDED = "options", "resources", "learners", "steps"


@dataclass(frozen=True)
class Version:
    """What follows `in_experiment` is None for a model from a release that did not record it."""

    number: int
    published: float
    current: bool
    in_experiment: bool
    options: dict[str, Any] | None
    """Those of its build."""
    resources: int | None
    learners: int | None
    steps: int | None
    validation: Validation | None
    """Also None for a scorer served alone, and where there was too little activity to hold any out."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Versions:
    def __init__(self, store: Store) -> None:
        self._store, self._stored = store, store.versions

    def all(self) -> list[Version]:
        """The latest first."""
        current, tested = self._store.head().model, self._stored.in_experiments()
        found = []
        for number, published in self._stored.published().items():
            manifest = self._stored.manifest(number)
            recorded: dict[str, Any] = {name: manifest.get(name) for name in _RECORDED}
            recorded["validation"] = manifest.get("validation") and Validation.from_dict(manifest["validation"])
            found.append(Version(number, published, number == current, number in tested, **recorded))
        return found

    def use(self, version: int, who: Identity | None = None) -> Version:
        """Serve this one from the next request on, on every server, until the next build."""
        previous = self._store.head().model
        self.require_usable(version)
        if not self._stored.use(version):
            raise no_such_version(version)
        AuditLog(self._store.database).add(who, "model.use", version=version, previous=previous)
        return next(one for one in self.all() if one.number == version)

    def rollback(self, who: Identity | None = None) -> Version:
        """Use the latest version that is older than the one in use."""
        current = self._store.head().model or 0
        if older := [number for number in self._stored.published() if number < current]:
            return self.use(older[0], who)
        raise Conflict("No older model is kept, so there is none to go back to.")

    def require_usable(self, version: int) -> None:
        """It is opened as a server would open it, so that a damaged one is refused before anyone is served by it."""
        if version not in self._stored.published():
            raise no_such_version(version)
        try:
            LiveModel(self._store, version).current()
        except StudypathError as error:
            raise Conflict(
                f"Version {version} cannot be used: its files are damaged, or from a newer release."
            ) from error


def no_such_version(version: int) -> NotFound:
    return NotFound(f"No model with the version {version} is kept.")
