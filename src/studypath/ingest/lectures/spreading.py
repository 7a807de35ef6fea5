"""Where files are read: on the cluster, in worker processes, or here."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, as_completed
from pathlib import Path

from studypath import cluster
from studypath.ingest.lectures.cache import Outcome

Jobs = Mapping[str, tuple[Path, Callable[[Path], Outcome]]]
"""By key, a file and the function that reads it."""

PARALLEL_BYTES = 2_000_000
"""Less than this is read sooner than worker processes start."""

_CRASHED = "Its reader crashed or ran out of memory."


def read_all(jobs: Jobs, processes: int | None = None) -> Iterator[tuple[str, Outcome]]:
    """In the order in which they finish. One machine starts at most `processes`, or one for each core."""
    if connection := cluster.in_use.get():
        from studypath.cluster.files import read_files

        return read_files(connection, jobs, _CRASHED)
    if len(jobs) > 1 and sum(path.stat().st_size for path, _ in jobs.values()) >= PARALLEL_BYTES:
        return _in_processes(jobs, processes)
    return ((key, read(path)) for key, (path, read) in jobs.items())


def _in_processes(jobs: Jobs, processes: int | None = None) -> Iterator[tuple[str, Outcome]]:
    # Unlike the standard pool, this one neither forks nor runs the caller's script again.
    import loky

    with loky.ProcessPoolExecutor(min(processes or loky.cpu_count(), len(jobs))) as pool:
        try:
            keys = {pool.submit(read, path): key for key, (path, read) in jobs.items()}
            for future in as_completed(keys):
                if not isinstance(future.exception(), BrokenExecutor):
                    yield keys.pop(future), future.result()
        finally:
            pool.shutdown(kill_workers=True)
    # A crash takes the whole pool with it. Halving what is left finds the file that caused it.
    lost = list(keys.values())
    if len(jobs) == 1:
        yield from ((key, _CRASHED) for key in lost)
        return
    for half in filter(None, (lost[: len(lost) // 2], lost[len(lost) // 2 :])):
        yield from _in_processes({key: jobs[key] for key in half}, processes)
