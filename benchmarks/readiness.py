"""How often a top-ten item has a prerequisite that its learner has not mastered, without and with readiness."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import accuracy, print_heading, print_table
from studypath.data.arrays import Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.engine.training import train
from studypath.graph.building import enriched, infer
from studypath.graph.knowledge import KnowledgeGraph
from studypath.models import SCORERS
from studypath.models.counts import NextSteps
from studypath.models.mastery import MasteryScorer
from studypath.models.readiness import ReadinessScorer
from studypath.progress import silent
from studypath.store import Store
from studypath.workspace import Workspace


def unmet(judges: list[ReadinessScorer], histories: Histories, resources: Ints) -> list[str]:
    return [f"{np.mean(judge.distances(histories, resources).missing > 0):.1%}" for judge in judges]


def rows(benchmark: Benchmark, folder: Path) -> Iterator[list[str]]:
    with Workspace(folder) as workspace:
        workspace.ingest(benchmark.tables)
    with closing(Store(folder)) as store:
        tables = store.snapshot().tables
    authored = Dataset.from_tables(tables)
    dataset = enriched(authored, tables, KnowledgeGraph.of(infer(tables, authored, [], silent)))
    activity, judges = dataset.activity, [ReadinessScorer.fit(one) for one in (authored, dataset)]
    steps = NextSteps.of(activity.histories)
    latest = np.flatnonzero(np.diff(steps.history, append=-1))
    yield [
        "Each learner's own latest step",
        *unmet(judges, steps.before.take(latest), steps.resource[latest, None]),
        "-",
    ]
    without = {name: scorer for name, scorer in SCORERS.items() if not issubclass(scorer, MasteryScorer)}
    for label, scorers in (("Without readiness", without), ("With readiness", dict(SCORERS))):
        with patch.dict(SCORERS, scorers, clear=True):
            recommender = train(dataset)
        lists = list_table(recommender, activity.learners, activity.histories, Query(), time.time())
        lists.write_csv(folder / "lists.csv")
        top = dataset.catalogue.numbers(lists["resource"]).reshape(len(activity.learners), -1)
        yield [label, *unmet(judges, activity.histories, top), accuracy(benchmark.ndcg(folder / "lists.csv")["all"])]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("name", nargs="?", default="videos", help="the benchmark (%(default)s)")
    options = parser.parse_args()
    (benchmark,) = benchmarks_in(options.data, options.name)
    print_heading("Unmet prerequisites", None)
    with TemporaryDirectory(prefix="studypath-") as folder:
        header = "Items", "By authored links", "By authored and inferred links", "NDCG@10"
        print_table(
            f"Top-ten items on {benchmark.name} with an unmet prerequisite.", header, rows(benchmark, Path(folder))
        )


if __name__ == "__main__":
    main()
