"""How much NDCG@10 `updsr` loses to random clicks, with and without denoising."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.networks import measured, opened
from benchmarks.report import accuracy, print_heading, print_table
from benchmarks.scratch import scratch

SHARE = 0.2
WITHOUT = "denoise=false,truncate=false"


def with_random_clicks(events: pl.DataFrame, resources: list[str], answers: pl.DataFrame) -> pl.DataFrame:
    """Each click copies a random event, comes just after it, and is on a random resource. Times are in seconds.

    So that its time does not give it away, it comes after a gap that is drawn from the real ones, though before the
    learner's next event. No click is on the learner's answer, which would then be no new resource.
    """
    random, count = np.random.default_rng(0), round(SHARE * events.height)
    gap = pl.col("time").shift(-1).over("learner", order_by=["time", "row"]) - pl.col("time")
    events = events.with_row_index("row").with_columns(gap=gap)
    gaps = events["gap"].drop_nulls().to_numpy()
    drawn = pl.Series(random.choice(gaps, count) if len(gaps) else np.zeros(count))
    clicks = events[random.integers(events.height, size=count)].with_columns(
        resource=pl.Series(random.choice(resources, count)),
        time=pl.col("time") + pl.min_horizontal(drawn, pl.col("gap") * pl.Series(random.random(count))),
    )
    clicks = clicks.join(answers, on=["learner", "resource"], how="anti", maintain_order="left")
    return pl.concat([events, clicks]).sort("row", maintain_order=True).drop("row", "gap")


def noisy_events(benchmark: Benchmark) -> pl.DataFrame:
    paths = benchmark.events, benchmark.tables / "resources.csv.gz", benchmark.folder / "test.csv.gz"
    events, resources, answers = (pl.read_csv(path, infer_schema=False) for path in paths)
    time = pl.col("time").str.strip_suffix("Z").str.to_datetime().dt.epoch("s") if "time" in events else pl.lit(None)
    noisy = with_random_clicks(events.with_columns(time=time.cast(float)), resources["id"].to_list(), answers)
    return noisy.with_columns(pl.from_epoch(pl.col("time").cast(int)))


def rows(benchmark: Benchmark, settings: str, database: str | None) -> Iterator[list[str]]:
    models = {"with": f"updsr:{settings}", "without": f"updsr:{WITHOUT},{settings}"}
    found: dict[str, list[float]] = {label: [] for label in models}
    for noisy in (False, True):
        with scratch(database) as place, opened(place) as school:
            events = place.folder / "events.csv" if noisy else benchmark.events
            if noisy:
                noisy_events(benchmark).write_csv(events)
            school.ingest([*sorted(set(benchmark.tables.iterdir()) - {benchmark.events}), events])
            for label, model in models.items():
                found[label].append(measured(benchmark, school, place, model).ndcg)
    for label, (clean, noisy_ndcg) in found.items():
        yield [benchmark.name, label, *map(accuracy, (clean, noisy_ndcg, clean - noisy_ndcg))]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["tutorials", "videos", "courses"])
    parser.add_argument("--settings", default="", help="further settings of updsr, such as epochs=4")
    options = parser.parse_args()
    benchmarks = benchmarks_in(options.data, *options.names)
    print_heading("Random clicks", options.database)
    print_table(
        f"NDCG@10 of `updsr`, with {SHARE:.0%} more events, all random, in what it trains on and is asked about.",
        ("Benchmark", "Denoising", "Clean", "With random clicks", "Loss"),
        chain.from_iterable(rows(benchmark, options.settings, options.database) for benchmark in benchmarks),
    )


if __name__ == "__main__":
    main()
