"""Backing up and restoring a copy of a built SQLite workspace, and opening a large model."""

import argparse
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import megabytes, milliseconds, print_heading, print_table, seconds
from benchmarks.scratch import Scratch, scratch

MODEL_BYTES = 2 * 10**9


def timed(label: str, workspace: Scratch, *arguments: str | Path) -> list[str]:
    before = sum(os.times()[2:4])
    run = workspace.studypath(*arguments)
    return [label, seconds(run.seconds), seconds(sum(os.times()[2:4]) - before), megabytes(run.peak_bytes)]


def commands(source: Scratch, file: Path, database: str | None) -> Iterator[list[str]]:
    yield timed("`backup` of SQLite", source, "backup", file)
    yield timed("`backup --verify`", source, "backup", file, "--verify")
    with scratch(None) as target:
        yield timed("`restore` to SQLite", target, "restore", file)
    if database:
        with scratch(database) as target:
            yield timed("`restore` to PostgreSQL", target, "restore", file)
            yield timed("`backup` of PostgreSQL", target, "backup", target.folder / "backup.zip")


def openings(folder: Path) -> Iterator[list[str]]:
    import numpy as np

    from studypath.store.model_folder import ARRAYS_FILE, read_model, write_model

    def opening(label: str) -> list[str]:
        started = time.process_time()
        read_model(folder)
        return [label, milliseconds(time.process_time() - started)]

    folder.mkdir()
    write_model(folder, {"weights": np.zeros(MODEL_BYTES, np.uint8)}, {})
    yield opening("As it was written")
    (folder / ARRAYS_FILE).touch()
    yield opening("The first time after it was copied or touched")
    yield opening("After that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, help="it is only read")
    parser.add_argument("--database", metavar="URL", help="also restore to PostgreSQL, and back that up")
    options = parser.parse_args()
    print_heading("Backup and restore", options.database)
    with scratch(None) as source:
        shutil.copytree(options.workspace, source.folder / "workspace")
        file, models = source.folder / "backup.zip", json.loads(source.studypath("models", "--json").output)
        rows = list(commands(source, file, options.database))
        steps = next(model["steps"] for model in models if model["current"])
        about = f"A model of {steps:,} steps and its database, in a file of {megabytes(file.stat().st_size)}."
        print_table(about, ("Command", "Wall time", "CPU, without PostgreSQL's", "Peak memory"), rows)
        about = f"Opening a model of {megabytes(MODEL_BYTES)} that the system has cached."
        print_table(about, ("State", "CPU"), openings(source.folder / "model"))


if __name__ == "__main__":
    main()
