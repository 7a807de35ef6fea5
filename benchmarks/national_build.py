"""Builds the workspace that the environment names, and prints the seconds of each stage that it reports."""

import json
import sys
import time
from collections import defaultdict

from studypath import Workspace


def main() -> None:
    spent: dict[str, float] = defaultdict(float)
    stage, since = "Starting", time.perf_counter()

    def progress(name: str, _: float) -> None:
        nonlocal stage, since
        spent[stage] += time.perf_counter() - since
        stage, since = name, time.perf_counter()

    with Workspace() as workspace:
        workspace.build(progress=progress)
    progress("", 1)
    del spent["Starting"]
    json.dump(spent, sys.stdout)


if __name__ == "__main__":
    main()
