"""Work on a dask.distributed cluster whose workers share the workspace folder. Dask loads only for an address."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from studypath.errors import missing_extra

if TYPE_CHECKING:
    from studypath.cluster.connection import Connection

in_use: ContextVar["Connection | None"] = ContextVar("cluster", default=None)


@contextmanager
def connected(address: str | None, folder: Path) -> Iterator[None]:
    """Within the block, the scheduler at `address` gets the work on partitions and on lecture files."""
    if not address:
        yield
        return
    try:
        import distributed  # noqa: F401
    except ImportError as error:
        raise missing_extra("cluster", "Working on a cluster") from error
    from studypath.cluster.connection import connection_to
    from studypath.cluster.partitions import ClusterWorkers
    from studypath.data.partitions import working_on

    with connection_to(address, folder) as connection, working_on(ClusterWorkers(connection)):
        token = in_use.set(connection)
        try:
            yield
        finally:
            in_use.reset(token)
