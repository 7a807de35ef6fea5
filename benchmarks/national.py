"""A national platform and a tenth of it: each stage's time and memory, and how they grow."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import Run, run
from benchmarks.report import megabytes, milliseconds, print_heading, print_table, seconds
from benchmarks.scratch import Scratch, scratch

Figures = dict[str, Run]


def measured(workspace: Scratch, scale: float) -> tuple[Figures, dict[str, dict[str, float]]]:
    data = workspace.folder / "data"
    run(sys.executable, "-m", "benchmarks.national_data", data, "--scale", str(scale))
    runs = {"Ingest": workspace.studypath("ingest", data / "export")}
    runs["Build"] = build = workspace.python("benchmarks.national_build")
    runs |= {f"- {stage}": Run(time, 0, "") for stage, time in json.loads(build.output).items()}
    runs["All lists"] = workspace.studypath("recommend", "--all", "--output", workspace.lists)
    runs["`studypath recommend`"] = workspace.studypath("recommend", "U_1")
    runs["Ingest of the next day"] = workspace.studypath("ingest", data / "next-day")
    runs["Update"] = update = workspace.studypath("update", "--json")
    if reason := json.loads(update.output)["why_built"]:
        sys.exit(f"The update was a build, because {reason}.")
    return runs, json.loads(workspace.python("benchmarks.latency", workspace.lists).output)


def cell(one: Run) -> str:
    return f"{seconds(one.seconds)}, {megabytes(one.peak_bytes)}" if one.peak_bytes else seconds(one.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="of the larger; 1 is 30 million events")
    parser.add_argument("--database", metavar="URL", help="PostgreSQL, in place of SQLite")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the larger SQLite workspace here")
    options = parser.parse_args()
    print_heading("A national platform", options.database)
    with TemporaryDirectory(prefix="studypath-") as folder:
        # Fills the cache of compiled kernels.
        measured(Scratch(Path(folder), ""), 0.002)
    with scratch(options.database) as workspace:
        tenth, tenth_latency = measured(workspace, options.scale / 10)
    with nullcontext(Scratch(options.keep, "")) if options.keep else scratch(options.database) as workspace:
        whole, latency = measured(workspace, options.scale)
    stages = [stage for stage in whole if stage in tenth]
    print_table(
        "Wall time and peak memory of each process.",
        ("Stage", "A tenth", "Whole", "Ratio"),
        ([s, cell(tenth[s]), cell(whole[s]), f"{whole[s].seconds / tenth[s].seconds:.1f}"] for s in stages),
    )

    def spread(figures: dict[str, float]) -> str:
        return ", ".join(f"{name} {milliseconds(value)}" for name, value in figures.items())

    rows = ([label, spread(tenth_latency[label]), spread(figures)] for label, figures in latency.items())
    print_table("One list from Python.", ("List", "A tenth", "Whole"), rows)


if __name__ == "__main__":
    main()
