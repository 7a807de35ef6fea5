"""A recommender and its companions, stored as the model in use."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from studypath.data.packing import array_names, pack
from studypath.engine.recommender import Recommender
from studypath.progress import Progress
from studypath.serving.build_report import BuildReport
from studypath.serving.live import FORMAT
from studypath.store import Store
from studypath.store.database import Locked

_MOST_WAITS = 120


def publish(
    store: Store, recommender: Recommender, manifest: dict[str, Any], companions: Mapping[str, object] | None = None,
    earlier: int | None = None,
) -> int:  # fmt: skip
    """With an `earlier` version, which must still be the one in use, its companions are kept as they are."""
    arrays, layouts = pack({"recommender": recommender, **(companions or {})}, prefix=f"{earlier}." if earlier else "")
    layout = layouts["dict"].pop("recommender")
    if earlier:
        stored, kept = store.open_model(earlier)
        layouts["dict"] = kept["companions"]
        arrays |= {name: stored[name] for name in array_names(layouts)}
    manifest = manifest | {"format": FORMAT, "layout": layout, "companions": layouts["dict"]}
    return store.publish_model(arrays, manifest, replacing=earlier)


def wait_for_writers(store: Store, progress: Progress) -> None:
    """A model is too much work to drop after the usual wait for an ingest."""
    for _ in range(_MOST_WAITS):
        with suppress(Locked), store.database.transaction(write=True):
            return
        progress("Waiting for another writer to end", 0.98)


def report_of(
    version: int, recommender: Recommender, manifest: dict[str, Any], graph: dict[str, int] | None, started: float
) -> BuildReport:
    return BuildReport(
        version,
        recommender.model,
        manifest["resources"],
        manifest["learners"],
        manifest["steps"],
        recommender.main.blend.weights,
        len(recommender.main.forest or ()),
        graph,
        time.perf_counter() - started,
        list(recommender.trials.values()),
        recommender.main.validation,
    )
