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
from studypath.serving.live import FORMAT, overlaid
from studypath.serving.publishing import publish, report_of, wait_for_writers
from studypath.store import Store
from studypath.store.store import Latest

MOST_DAYS = 7
"""After which a build is due, so that erased learners' influence leaves and new text reaches the graph."""
MOST_GROWTH = 0.25


class _BuildIsDue(Exception):
    """Its text says why."""


def update(store: Store, progress: Progress) -> BuildReport:
    with turn(store, progress):
        try:
            return _update(store, progress)
        except _BuildIsDue as due:
            reason = str(due)
        return replace(build_in_turn(store, progress=progress, **options_in_use(store)), why_built=reason)


def _update(store: Store, progress: Progress) -> BuildReport:
    started = time.perf_counter()
    progress("Reading the latest events", 0)
    version, recommender, manifest = _model_in_use(store)
    latest = store.latest(manifest["last_event"])
    if edited := latest.revision != manifest["revision"]:
        progress("Reading the changes to the catalogue", 0.1)
        recommender = overlaid(store, recommender, manifest["revision"], thorough=True)
    before, now = _histories(latest, recommender)
    steps = manifest["steps"] + int(now.lengths.sum() - before.lengths.sum())
    if steps > (1 + MOST_GROWTH) * manifest["built_steps"]:
        raise _BuildIsDue(f"activity has grown by over {MOST_GROWTH:.0%} since the last build")
    if len(now) or edited:
        progress("Updating the scorers", 0.3)
        recommender = recommender.informed(before, now)
        wait_for_writers(store, progress)
        progress("Saving the model", 0.98)
        manifest |= {
            "revision": latest.revision,
            "last_event": latest.last_event,
            "resources": len(recommender.catalogue),
            "learners": manifest["learners"] + int(((before.lengths == 0) & (now.lengths > 0)).sum()),
            "steps": steps,
        }
        version = publish(store, recommender, manifest, earlier=version)
    events = latest.now.events.height - latest.before.events.height
    return replace(report_of(version, recommender, manifest, None, started), new_events=events)


def _model_in_use(store: Store) -> tuple[int, Recommender, dict[str, Any]]:
    if (version := store.head().model) is None:
        raise _BuildIsDue("there was no model yet")
    try:
        # Read whole, or the new version would carry a disk's decay under a sound checksum.
        opened = store.versions.open(version, fall_back=False, thorough=True)
    except StudypathError:
        raise _BuildIsDue("the model in use is damaged") from None
    if (manifest := opened.manifest)["format"] != FORMAT:
        raise _BuildIsDue("the model was built by another release")
    if time.time() - manifest["built"] > MOST_DAYS * 86_400:
        raise _BuildIsDue(f"the last build was over {MOST_DAYS} days ago")
    return version, Recommender.unpacked(opened.arrays, manifest["layout"]), manifest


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
