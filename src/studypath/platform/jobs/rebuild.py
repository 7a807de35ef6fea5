"""The jobs that make a model, on the cluster that the server's environment names, if any."""

from dataclasses import asdict
from typing import Any

from studypath.cluster import connected
from studypath.progress import Progress
from studypath.serving import building, updating
from studypath.settings import scheduler_address
from studypath.store import Store


def rebuild(store: Store, progress: Progress, effort: str | None = None) -> dict[str, Any]:
    options = building.options_in_use(store)
    if effort:
        options |= {"model": None, "effort": effort}
    with connected(scheduler_address(None), store.folder):
        return asdict(building.build(store, progress=progress, **options))


def update(store: Store, progress: Progress) -> dict[str, Any]:
    with connected(scheduler_address(None), store.folder):
        return asdict(updating.update(store, progress))
