"""Work on partitions of learners, as tasks of a useful size."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from studypath.cluster import worker
from studypath.cluster.parcels import write_parcel
from studypath.cluster.parquet import Partition, PartitionWriter
from studypath.data.histories import Histories

if TYPE_CHECKING:
    from studypath.cluster.connection import Connection

_Shared = TypeVar("_Shared")
_Own = TypeVar("_Own")
_Result = TypeVar("_Result")

TASK_SECONDS, _SECONDS_PER_THREAD = 0.4, 0.04
"""Small parts are joined until a task lasts this long, or longer where one client must feed many threads."""
_TASK_STEPS = 250_000


class ClusterWorkers:
    def __init__(self, connection: "Connection") -> None:
        self._connection, self._writer = connection, PartitionWriter(connection.folder)

    def map(
        self, function: Callable[[_Shared, Histories, _Own], _Result], shared: _Shared,
        parts: Iterable[tuple[Histories, _Own]],
    ) -> Iterator[_Result]:  # fmt: skip
        connection, running, per_task = self._connection, deque[Any](), 1.0
        common = write_parcel(connection.folder, (function, shared))

        def collect() -> list[_Result]:
            nonlocal per_task
            results, seconds = connection.result(running.popleft())
            per_task = len(results) * max(TASK_SECONDS, _SECONDS_PER_THREAD * connection.threads()) / max(seconds, 1e-3)
            return results

        for task in _grouped(parts, lambda: per_task):
            histories, owns = zip(*task, strict=True)
            running.append(connection.submit(partial(_run, common, self._writer.write(histories), owns)))
            while len(running) >= connection.window():
                yield from collect()
        while running:
            yield from collect()
        common.unlink()


def _grouped(
    parts: Iterable[tuple[Histories, _Own]], most: Callable[[], float]
) -> Iterator[list[tuple[Histories, _Own]]]:
    """Runs of parts that share their steps. `most` says how many a run may have by now."""
    group: list[tuple[Histories, _Own]] = []
    steps = 0
    for histories, own in parts:
        if group and (
            histories.steps is not group[0][0].steps or histories.resource_count != group[0][0].resource_count
        ):
            yield group
            group, steps = [], 0
        group.append((histories, own))
        steps += int(histories.lengths.sum())
        if len(group) >= most() or steps >= _TASK_STEPS:
            yield group
            group, steps = [], 0
    if group:
        yield group


def _run(common: Path, partition: Partition, owns: Iterable[object]) -> tuple[list[object], float]:
    """The results, and the seconds that they took."""
    function, shared = worker.mapped(common)
    # Each part is dropped in its turn, with all that it has cached.
    parts, started = deque(partition.read()), time.perf_counter()
    return [function(shared, parts.popleft(), own) for own in owns], time.perf_counter() - started
