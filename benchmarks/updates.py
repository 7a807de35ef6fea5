"""How well a model that is updated foresees later steps, beside one that is left as it was and one that is rebuilt."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import accuracy, print_heading, print_table
from studypath import Workspace
from studypath.data.dataset import Activity
from studypath.engine.query import Query
from studypath.models.counts import NextSteps

CUTS = np.linspace(0.78, 0.95, 7)
"""Shares of the events in order of time: the build, then six updates. The steps after the last are scored."""


def row(benchmark: Benchmark, folder: Path) -> list[str]:
    events = pl.read_csv(benchmark.events, infer_schema=False).sort("time", maintain_order=True).with_row_index("id")
    bounds = [0, *(CUTS * len(events)).astype(int), len(events)]
    with Workspace(folder / "workspace") as school:

        def ingest(part: int) -> None:
            events[bounds[part] : bounds[part + 1]].write_csv(folder / "events.csv")
            school.ingest(folder / "events.csv")

        school.ingest([path for path in benchmark.tables.iterdir() if path != benchmark.events])
        ingest(0)
        school.build()
        models = [school._live.current().recommender]
        for part in range(1, len(CUTS)):
            ingest(part)
            if reason := school.update().why_built:
                raise SystemExit(f"The update was a build, because {reason}.")
        models.append(school._live.current().recommender)
        school.build()
        models.append(school._live.current().recommender)
        cut = school._store.snapshot().tables.events["time"].max()
        ingest(len(CUTS))
        tables = school._store.snapshot().tables
    figures = []
    for model in models:
        steps = NextSteps.of(Activity.from_tables(tables, model.catalogue, model.top_rating).histories)
        steps = steps.take((steps.time > cut) & (steps.place > 0))
        lists = np.vstack([resources for _, resources, _ in model.rank_all(steps.before, Query(), 2e9)])
        figures.append(((lists == steps.resource[:, None]) / np.log2(np.arange(10) + 2)).sum(1).mean())
    return [benchmark.name, f"{len(steps):,}", *map(accuracy, figures)]


def main() -> None:
    options = command_line(__doc__).parse_args()
    print_heading("Updates", None)
    rows = []
    for benchmark in benchmarks_in(options.data):
        if "time" in pl.read_csv(benchmark.events, n_rows=1).columns:
            with TemporaryDirectory(prefix="studypath-") as folder:
                rows.append(row(benchmark, Path(folder)))
    print_table("NDCG@10 on the latest 5% of the input.", ("Data", "Steps", "Not updated", "Updated", "Rebuilt"), rows)


if __name__ == "__main__":
    main()
