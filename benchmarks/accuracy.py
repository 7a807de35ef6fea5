"""NDCG@10 of the command line with no settings."""

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import accuracy, print_heading, print_table
from benchmarks.scratch import PIPELINE_HEADER, scratch, warm_up


def measured(benchmark: Benchmark, database: str | None) -> list[str]:
    with scratch(database) as workspace:
        pipeline = workspace.pipeline(benchmark)
        ndcg = benchmark.ndcg(workspace.lists)
    overall = ndcg.pop("all")
    groups = ", ".join(f"{group} {accuracy(value)}" for group, value in ndcg.items())
    return [benchmark.name, accuracy(overall), groups or "-", *pipeline.cells()]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run (all)")
    options = parser.parse_args()
    benchmarks = benchmarks_in(options.data, *options.names)
    print_heading("Accuracy", options.database)
    warm_up(options.data, options.database)
    print_table(
        "The command line with no settings, with each process's wall time and peak memory.",
        ("Benchmark", "NDCG@10", "By group", *PIPELINE_HEADER),
        (measured(benchmark, options.database) for benchmark in benchmarks),
    )


if __name__ == "__main__":
    main()
