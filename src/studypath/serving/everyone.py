"""Every learner's list at once."""

import numpy as np
import polars as pl

from studypath.data.dataset import Activity
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.progress import Progress
from studypath.serving.live import LiveModel
from studypath.store import Store
from studypath.store.forgetting import NOBODY


def all_lists(store: Store, live: LiveModel, query: Query, now: float, progress: Progress) -> pl.DataFrame:
    if store.head().model is None:
        raise StudypathError("No model has been built yet. Run `studypath build`, after `studypath ingest`.")
    progress("Reading the workspace", 0)
    tables = store.everyone()
    recommender = live.current().recommender
    activity = Activity.from_tables(tables, recommender.catalogue, recommender.top_rating)
    del tables
    rows = np.flatnonzero(~activity.staff & np.array([name != NOBODY for name in activity.learners], bool))
    learners = [activity.learners[row] for row in rows]
    return list_table(recommender, learners, activity.histories.take(rows), query, now, progress)
