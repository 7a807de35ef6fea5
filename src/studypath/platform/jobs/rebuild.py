"""The job that builds a model."""

from dataclasses import asdict
from typing import Any

from studypath.progress import Progress
from studypath.serving.building import build
from studypath.store import Store

_DEFAULTS: dict[str, Any] = {"model": None, "effort": "normal", "neural": False, "encoder": None}


def rebuild(store: Store, progress: Progress, effort: str | None = None) -> dict[str, Any]:
    """With the options that made the model in use, so that a rebuild never drops what someone chose."""
    options = _DEFAULTS | store.versions.manifest(store.head().model).get("options", {})
    if effort:
        options |= {"model": None, "effort": effort}
    return asdict(build(store, progress=progress, **options))
