"""How long export and erasure take, and what opting out and suppression add to lists and imports."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import Benchmark, benchmarks_in, command_line
from benchmarks.report import print_heading, print_table
from studypath.workspace import Workspace

_LISTS, _BULK = 300, 1000


def timed(name: str, work: Callable[[], object], times: int = 1) -> list[str]:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    spent = time.process_time() - processor, time.perf_counter() - wall
    return [name, *(f"{1000 * one / times:,.2f} ms" for one in spent)]


def rows(benchmark: Benchmark, school: Workspace) -> Iterator[list[str]]:
    school.ingest(benchmark.tables)
    school.build("popularity")
    learners = school.recommend_all(1)["learner"].to_list()
    some, leavers, rights = learners[:_LISTS], learners[_LISTS : _LISTS + _BULK + 1], school.rights

    def lists() -> None:
        for learner in some:
            school.recommend(learner)

    lists()
    yield timed("A list", lists, _LISTS)
    for learner in some:
        rights.personalise(learner, False)
    yield timed("A list, after opting out", lists, _LISTS)
    rights.export(leavers[1])
    yield timed("Export one learner", partial(rights.export, leavers[0]))
    yield timed("Import again", partial(school.ingest, benchmark.tables))
    yield timed("Erase one learner", partial(rights.erase, leavers[0]))
    yield timed(f"Erase {_BULK:,} learners", partial(rights.erase, leavers[1:]))
    yield timed("Import again, after that", partial(school.ingest, benchmark.tables))


def main() -> None:
    (benchmark,) = benchmarks_in(command_line(__doc__).parse_args().data, "courses")
    print_heading("Data rights", None)
    with TemporaryDirectory() as folder, Workspace(Path(folder)) as school:
        print_table("On courses, with the popularity model.", ["", "Processor", "Wall"], rows(benchmark, school))


if __name__ == "__main__":
    main()
