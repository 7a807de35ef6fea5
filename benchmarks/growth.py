"""How time, memory and accuracy change with more learners and a larger catalogue."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.copies import EVERYTHING, LEARNERS, multiplied
from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import accuracy, print_heading, print_table
from benchmarks.scratch import PIPELINE_HEADER, events_read, scratch, warm_up


def measured(label: str, benchmark: Benchmark, database: str | None, scored: bool = True) -> list[str]:
    with scratch(database) as workspace:
        pipeline = workspace.pipeline(benchmark)
        ndcg = benchmark.ndcg(workspace.lists)["all"] if scored else None
    built = json.loads(pipeline.build.output)
    sizes = events_read(pipeline.ingest), built["learners"], built["resources"]
    return [label, *(f"{size:,}" for size in sizes), *pipeline.cells(), accuracy(ndcg)]


def rows(benchmark: Benchmark, copies: int, database: str | None) -> Iterator[list[str]]:
    yield measured("One copy", benchmark, database)
    for label, renamed in ((f"{copies} times the learners", LEARNERS), (f"{copies} disjoint copies", EVERYTHING)):
        with TemporaryDirectory(prefix="studypath-") as folder:
            larger = multiplied(benchmark, copies, renamed, Path(folder))
            yield measured(label, larger, database, scored="test" in renamed)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("name", nargs="?", default="courses", metavar="NAME", help="the benchmark (%(default)s)")
    parser.add_argument("--copies", type=int, default=10, help="how many times larger (%(default)s)")
    options = parser.parse_args()
    if options.copies < 2:
        parser.error("--copies must be at least 2")
    [benchmark] = benchmarks_in(options.data, options.name)
    print_heading(f"Growth on {benchmark.name}", options.database)
    warm_up(options.data, options.database)
    print_table(
        "Wall time and peak memory. Copied learners reveal each other's held-out steps, so they have no NDCG. "
        "Disjoint copies share only their text.",
        ("Data", "Events", "Learners", "Resources", *PIPELINE_HEADER, "NDCG@10"),
        rows(benchmark, options.copies, options.database),
    )


if __name__ == "__main__":
    main()
