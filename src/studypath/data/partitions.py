"""Work on partitions of learners, which runs on this machine's threads or, through the same functions, on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

from studypath.data.arrays import in_parallel
from studypath.data.histories import Histories

PARTITION_STEPS = 1_000_000

_Shared = TypeVar("_Shared")
_Own = TypeVar("_Own")
_Result = TypeVar("_Result")


class Workers(Protocol):
    def map(
        self, function: Callable[[_Shared, Histories, _Own], _Result], shared: _Shared,
        parts: Iterable[tuple[Histories, _Own]],
    ) -> Iterator[_Result]: ...  # fmt: skip


_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def working_on(workers: Workers | None) -> Iterator[None]:
    token = _workers.set(workers)
    try:
        yield
    finally:
        _workers.reset(token)


def over_partitions(
    function: Callable[[_Shared, Histories, _Own], _Result], shared: _Shared, parts: Iterable[tuple[Histories, _Own]]
) -> Iterator[_Result]:
    """`function(shared, histories, own)` for each part, in order.

    The function has a name in a module, and its result depends on its arguments alone, so a part may be run twice.
    `shared` may be as large as a model. `own` is small.
    """
    if workers := _workers.get():
        return workers.map(function, shared, parts)
    return in_parallel(lambda part: function(shared, *part), parts)
