"""Times single lists in the workspace that the environment names, which it edits. Argument: LISTS.csv."""

import json
import random
import sys
from collections.abc import Callable

import numpy as np
import polars as pl

from benchmarks.timing import REPEATS, K, medians, timed
from studypath.workspace import Workspace

LEARNERS = 2000
_WARM_UP = 20


def spread(answer: Callable[[str], object], learners: list[str], rng: random.Random) -> dict[str, float]:
    def measure() -> dict[str, float]:
        times = [timed(answer, learner)[0] for learner in rng.sample(learners, min(LEARNERS, len(learners)))]
        return {"median": float(np.median(times)), "p99": float(np.percentile(times, 99)), "slowest": max(times)}

    for learner in learners[:_WARM_UP]:
        answer(learner)
    return medians(measure)


def after(change: Callable[[str, str], object], workspace: Workspace, learners: list[str]) -> dict[str, float]:
    """The first list after a change to each learner's best resource. The change itself is not timed."""
    times = []
    for learner in learners:
        change(learner, workspace.recommend(learner, K)[0].resource)
        times.append(timed(workspace.recommend, learner, K)[0])
    return {"median": float(np.median(times)), "slowest": max(times)}


def main() -> None:
    learners = pl.read_csv(sys.argv[1], infer_schema=False)["learner"].unique(maintain_order=True).to_list()
    rng = random.Random(0)
    with Workspace() as workspace:
        answers: dict[str, Callable[[str], object]] = {
            "Freshly ranked": lambda learner: workspace.recommend(learner, K),
            "With reasons": lambda learner: [item.reasons for item in workspace.recommend(learner, K)],
        }
        changes: dict[str, Callable[[str, str], object]] = {
            "First after `record`": workspace.record,
            "First after `hide`": lambda _, resource: workspace.hide(resource),
            "First after a tag edit": lambda learner, resource: workspace.edit(resource, tags=[f"for {learner}"]),
        }
        figures = {label: spread(answer, learners, rng) for label, answer in answers.items()}
        figures |= {label: after(change, workspace, rng.sample(learners, REPEATS)) for label, change in changes.items()}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
