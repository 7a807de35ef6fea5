"""Times the linear scorer in the workspace that the environment names. Arguments: memory or workspace, LISTS.csv."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.timing import K, medians, timed
from studypath.data.dataset import Dataset
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.engine.training import train
from studypath.settings import database_url, workspace_folder
from studypath.store import Store
from studypath.workspace import Workspace

MODEL = "linear"


def in_memory(output: Path) -> dict[str, float]:
    # A new data set each round, because one caches what fitting derives from it.
    with closing(Store(workspace_folder(None), database_url(None))) as store:
        dataset = Dataset.from_tables(store.snapshot().tables)
    activity = dataset.activity
    fit, recommender = timed(train, dataset, MODEL)
    lists, table = timed(list_table, recommender, activity.learners, activity.histories, Query(K), time.time())
    table.write_csv(output)
    return {"fit": fit, "lists": lists}


def through_workspace(output: Path) -> dict[str, float]:
    with Workspace() as workspace:
        fit, _ = timed(workspace.build, MODEL)
        lists, table = timed(workspace.recommend_all, K)
    table.write_csv(output)
    return {"fit": fit, "lists": lists}


ROUTES: dict[str, Callable[[Path], dict[str, float]]] = {"memory": in_memory, "workspace": through_workspace}


def main() -> None:
    measure, output = ROUTES[sys.argv[1]], Path(sys.argv[2])
    measure(output)  # Loads the compiled kernels.
    print(json.dumps(medians(lambda: measure(output))))


if __name__ == "__main__":
    main()
