"""Click prediction on Last.FM and Book-Crossing, from plain tables through `ingest` and `evaluate --clicks`."""

import argparse
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.click_data import CLICKS, NAMES, click_tables
from benchmarks.report import print_heading, print_table
from studypath import Workspace
from studypath.evaluation.findings import Row, Study
from studypath.evaluation.terms import p_value_text


def write_tables(data: Path, folder: Path) -> None:
    tables = click_tables(data)
    labelled = tables.events.select("learner", "resource", label=(pl.col("action") == "click").cast(int))
    labelled.write_csv(folder / "events.csv")
    tables.links.select("source", "relation", "target").write_csv(folder / "links.csv")


def cells(row: Row, study: Study) -> list[str]:
    figures = [
        f"{figure.value:.4f}" + (f" ± {row.deviations[name]:.4f}" if name in row.deviations else "")
        for name, figure in row.results.items()
    ]
    changes = (row.differences.get(name) for name in study.tested)
    return figures + [f"{one.value:+.4f} ({p_value_text(one.p_value)})" if one else "-" for one in changes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)} (all)")
    parser.add_argument("--data", type=Path, default=CLICKS, help="the data sets' folder (%(default)s)")
    parser.add_argument("--model", action="append", default=[], help="as for `studypath evaluate`; repeatable")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--graph-test", action="store_true")
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    names = options.names or NAMES
    if missing := [name for name in names if not (options.data / name).is_dir()]:
        sys.exit(f"Expected {missing[0]} in {options.data}. Name the data sets' folder with --data.")
    print_heading("Click prediction", None)
    for name in names:
        with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "workspace"), "") as school:
            write_tables(options.data / name, Path(folder))
            school.ingest(sorted(Path(folder).glob("*.csv")))
            study = school.research.study(
                options.model, clicks=True, ablate=options.ablate, graph_test=options.graph_test, seeds=options.seeds
            )
        labels = [term.label for term in study.metrics.values()]
        labels += [f"Change in {study.metrics[metric].label} (p)" for metric in study.tested]
        for table in study.tables:
            rows = ([label, *cells(row, study)] for label, row in table.rows.items())
            print_table(f"{name}, mean of {study.seeds} splits. {table.finding}", (table.title, *labels), rows)


if __name__ == "__main__":
    main()
