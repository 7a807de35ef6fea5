"""A recommender and its companions, stored as the model in use."""

import time
from collections.abc import Mapping
from typing import Any

from studypath.data.packing import array_names, pack
from studypath.engine.recommender import Recommender
from studypath.errors import StudypathError
from studypath.serving.build_report import BuildReport
from studypath.serving.live import FORMAT
from studypath.store import Store


def publish(
    store: Store, recommender: Recommender, manifest: dict[str, Any], companions: Mapping[str, object] | None = None,
    earlier: int | None = None,
) -> int:  # fmt: skip
    """With an `earlier` version, which must still be the one in use, its companions are kept as they are."""
    arrays, layouts = pack({"recommender": recommender, **(companions or {})}, prefix=f"{earlier}." if earlier else "")
    layout = layouts["dict"].pop("recommender")
    if earlier:
        if (chosen := store.head().model) != earlier:
            raise StudypathError(f"Model {chosen} was put in use while model {earlier} was being updated, so it stays.")
        stored, kept = store.open_model(earlier)
        layouts["dict"] = kept["companions"]
        arrays |= {name: stored[name] for name in array_names(layouts)}
    return store.publish_model(arrays, manifest | {"format": FORMAT, "layout": layout, "companions": layouts["dict"]})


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
