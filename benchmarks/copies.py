"""Larger benchmarks, made by copying one under new ids."""

import csv
import gzip
from dataclasses import replace
from pathlib import Path

from benchmarks.data import Benchmark

LEARNERS = {"events": {"learner", "id"}, "members": {"learner"}}
"""For each table that is copied, the columns whose ids differ between copies."""
EVERYTHING = {name: columns | {"resource"} for name, columns in LEARNERS.items()} | {
    "resources": {"id"},
    "concepts": {"id"},
    "links": {"source", "target", "group"},
    "test": {"learner", "resource"},
    "candidates": {"resource"},
}


def multiplied(benchmark: Benchmark, copies: int, renamed: dict[str, set[str]], folder: Path) -> Benchmark:
    for source in benchmark.folder.rglob("*.csv.gz"):
        target = folder / source.relative_to(benchmark.folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        if columns := renamed.get(source.name.removesuffix(".csv.gz")):
            _write_copies(source, target, copies, columns)
        else:
            target.write_bytes(source.read_bytes())
    return replace(benchmark, folder=folder)


def _write_copies(source: Path, target: Path, copies: int, columns: set[str]) -> None:
    with gzip.open(target, "wt", compresslevel=1, encoding="utf-8", newline="") as output:
        writer = csv.writer(output, lineterminator="\n")
        for copy in range(copies):
            with gzip.open(source, "rt", encoding="utf-8", newline="") as file:
                rows = csv.reader(file)
                header = next(rows)
                if not copy:
                    writer.writerow(header)
                ends = [f"~{copy}" if name in columns else "" for name in header]
                writer.writerows([cell and cell + end for cell, end in zip(row, ends, strict=True)] for row in rows)
