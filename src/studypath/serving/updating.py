"""An update: the model in use learns from the events since it was made, and keeps its graph, blend and ranker."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from studypath.data.dataset import Activity
from studypath.data.histories import Histories
from studypath.engine.recommender import Recommender
from studypath.errors import StudypathError
from studypath.progress import Progress
from studypath.serving.build_report import BuildReport
from studypath.serving.building import build_in_turn, options_in_use, turn
from studypath.serving.live import LiveModel
from studypath.serving.publishing import publish, report_of
from studypath.store import Store
from studypath.store.store import Latest

MOST_DAYS = 7
"""After which a build is due, so that erased learners' influence leaves and new text reaches the graph."""
MOST_GROWTH = 0.25


def update(store: Store, progress: Progress) -> BuildReport:
    with turn(store, progress):
        started = time.perf_counter()
        manifest = store.versions.manifest(store.head().model)
        if not (reason := _why_build(manifest)):
            try:
                return _update(store, manifest, started, progress)
            except _BuildInstead as due:
                reason = str(due)
        return replace(build_in_turn(store, progress=progress, **options_in_use(store)), why_built=reason)


class _BuildInstead(Exception):
    pass


def _why_build(manifest: dict[str, Any]) -> str | None:
    if "last_event" not in manifest:
        return "there was no model that can be updated"
    if time.time() - manifest["built"] > MOST_DAYS * 86_400:
        return f"the last build was over {MOST_DAYS} days ago"
    return None


def _update(store: Store, manifest: dict[str, Any], started: float, progress: Progress) -> BuildReport:
    progress("Reading the latest events", 0)
    latest = store.latest(manifest["last_event"])
    try:
        # After the events, so that its catalogue has every resource that they name.
        model = LiveModel(store, store.head().model).current()
    except StudypathError:
        raise _BuildInstead("the model in use could not be opened") from None
    before, now = _histories(latest, model.recommender)
    steps = manifest["steps"] + int(now.lengths.sum() - before.lengths.sum())
    if steps > (1 + MOST_GROWTH) * manifest["built_steps"]:
        raise _BuildInstead(f"activity has grown by over {MOST_GROWTH:.0%} since the last build")
    version, recommender = model.head.model or 0, model.recommender
    if len(now):
        progress("Updating the scorers", 0.2)
        recommender = recommender.informed(before, now)
        progress("Saving the model", 0.7)
        manifest = manifest | {
            "revision": model.head.revision,
            "last_event": latest.last_event,
            "resources": len(recommender.catalogue),
            "learners": manifest["learners"] + int((before.lengths == 0).sum()),
            "steps": steps,
        }
        version = publish(store, recommender, manifest, earlier=version)
    events = latest.now.events.height - latest.before.events.height
    return replace(report_of(version, recommender, manifest, None, started), new_events=events)


def _histories(latest: Latest, recommender: Recommender) -> tuple[Histories, Histories]:
    """Row by row, of those who were active and are not staff."""
    before, now = (
        Activity.from_tables(tables, recommender.catalogue, recommender.top_rating)
        for tables in (latest.before, latest.now)
    )
    rows, known = np.flatnonzero(~now.staff), {name: row for row, name in enumerate(before.learners)}
    earlier = np.array([known.get(now.learners[row], -1) for row in rows], int)
    # A learner who is new gets the empty history that is added at the end.
    begin, end = (np.append(bounds, 0)[earlier] for bounds in (before.histories.begin, before.histories.end))
    return Histories(before.histories.steps, begin, end, len(recommender.catalogue)), now.histories.take(rows)
