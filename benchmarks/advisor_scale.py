"""The time of a turn in a large, made-up catalogue."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.advisor import Wish, print_protocol, taught_in
from benchmarks.report import print_heading
from studypath import Workspace

CONCEPTS_PER_COURSE, LEARNERS, STEPS, CONVERSATIONS = 15, 5000, 6, 50


def write_school(folder: Path, courses: int) -> pl.DataFrame:
    """Half as many concepts as courses, a few of them very common. It returns the links."""
    random = np.random.default_rng(0)

    def drawn(prefix: str, among: int, count: int) -> pl.Series:
        return prefix + pl.Series((among ** random.random(count)).astype(int)).cast(pl.String)

    ids = "c" + pl.Series(np.arange(1, courses + 1)).cast(pl.String)
    sources = ids.gather(np.arange(courses).repeat(CONCEPTS_PER_COURSE))
    links = pl.DataFrame({"source": sources, "relation": "teaches", "target": drawn("k", courses // 2, len(sources))})
    links = links.unique(maintain_order=True)
    links.write_csv(folder / "links.csv")
    pl.DataFrame({"id": ids, "kind": "course"}).write_csv(folder / "resources.csv")
    learners = np.arange(LEARNERS).repeat(STEPS)
    pl.DataFrame({"learner": learners, "resource": drawn("c", courses, len(learners))}).write_csv(folder / "events.csv")
    return links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--courses", type=int, default=100_000)
    parser.add_argument("--model", help="serve this scorer alone, for a quicker build")
    options = parser.parse_args()
    print_heading(f"The advisor with {options.courses:,} courses", None)
    with TemporaryDirectory(prefix="studypath-") as folder, Workspace(Path(folder) / "workspace") as school:
        (tables := Path(folder) / "tables").mkdir()
        taught = taught_in(write_school(tables, options.courses))
        school.ingest(tables)
        school.build(options.model)
        wanted = np.random.default_rng(1).choice(sorted(taught), CONVERSATIONS).tolist()
        wishes = [Wish(str(learner), course, "known", min(taught[course])) for learner, course in enumerate(wanted)]
        print_protocol(school, wishes, taught)


if __name__ == "__main__":
    main()
