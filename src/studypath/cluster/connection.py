"""The link to a scheduler. Only the names of files pass through it, and its failures become clear errors."""

import time
import uuid
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker

from studypath.cluster import worker
from studypath.cluster.parcels import read_parcel, write_parcel
from studypath.cluster.scratch import scratch_in
from studypath.errors import StudypathError

CONNECT_SECONDS, WORKER_SECONDS = 10.0, 30.0
"""How long to wait for the scheduler, and for a worker while there is none."""
_ANSWER_SECONDS, _POLL_SECONDS, _TASKS_PER_THREAD = 30.0, 1.0, 3


class WorkersDied(StudypathError):
    """Dask gave up on a task, since every worker that took it died."""


@contextmanager
def connection_to(address: str, workspace: Path) -> Iterator["Connection"]:
    with scratch_in(workspace) as folder, _client(address) as client:
        connection = Connection(client, address, folder)
        connection.check()
        try:
            yield connection
        finally:
            with suppress(StudypathError):
                connection.on_every_worker(worker.release, str(folder))


def _client(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="studypath")
    except (ValueError, TypeError):
        raise StudypathError(f"{address!r} is not a scheduler's address, such as tcp://HOST:8786.") from None
    except Exception:
        # Another kind of server answers in ways that fail anywhere in Dask's protocol.
        raise StudypathError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None


def _works(details: dict[str, Any]) -> bool:
    """Dask pauses a worker that nears its memory limit, for ever unless a task that is running frees some."""
    return details["status"] == "running" or bool(details["metrics"].get("task_counts", {}).get("executing"))


class Connection:
    """It may be shared between threads."""

    def __init__(self, client: Client, address: str, folder: Path) -> None:
        self._client, self._address, self.folder = client, address, folder
        self._name, self._numbers = f"studypath-{uuid.uuid4().hex}", count()
        self._counted, self._threads = -_POLL_SECONDS, 0

    def check(self) -> None:
        version = worker.installed_version()
        try:
            with self._in_touch():
                self._client.run_on_scheduler(worker.installed_version)
        except ImportError:
            raise StudypathError(f"The scheduler at {self._address} needs studypath {version} installed too.") from None
        self.threads()
        for address, fault in sorted(self.on_every_worker(worker.check, version, str(self.folder)).items()):
            if isinstance(fault, worker.Unfit):
                raise StudypathError(f"The worker at {address} {fault}")
            # One that has just died is no obstacle.
            if fault and not isinstance(fault, OSError):
                raise StudypathError(
                    f"The worker at {address} cannot run studypath {version} ({fault}). Install it there."
                )

    def on_every_worker(self, function: Callable[..., None], *arguments: str) -> dict[str, Exception | None]:
        """Nothing if one is too busy to answer, which is no fault: each task checks its worker again."""
        with self._in_touch(), suppress(TimeoutError):
            return self._client.run(function, *arguments, on_error="return", callback_timeout=_ANSWER_SECONDS)
        return {}

    def threads(self) -> int:
        """How many tasks the cluster runs at once. With no worker, it waits for one."""
        deadline = time.monotonic() + WORKER_SECONDS
        while not self._threads or time.monotonic() - self._counted > _POLL_SECONDS:
            with self._in_touch():
                workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
            self._threads, self._counted = sum(one["nthreads"] for one in workers if _works(one)), time.monotonic()
            if not self._threads:
                if self._counted > deadline:
                    raise StudypathError(
                        f"The scheduler at {self._address} has had no workers for {WORKER_SECONDS:g} s, or only ones "
                        f"that are paused for lack of memory. Start some with `dask worker {self._address}`."
                    )
                time.sleep(_POLL_SECONDS / 10)
        return self._threads or self.threads()

    def window(self) -> int:
        """How many tasks to keep in flight, so that no worker is idle and results do not pile up."""
        return _TASKS_PER_THREAD * self.threads()

    def submit(self, task: Callable[[], object]) -> Future[str]:
        parcel = str(write_parcel(self.folder, task))
        # Tasks under one name wait at the scheduler for whichever worker is free first.
        key = self._name, next(self._numbers)
        with self._in_touch():
            return self._client.submit(worker.run, worker.installed_version(), parcel, key=key)

    def finished(self, futures: Collection[Future[str]]) -> list[Future[str]]:
        """Waits for at least one of them. Dask's own `wait` needs this client to be the whole process's default."""
        while not (done := [future for future in futures if future.done()]):
            self.threads()
            time.sleep(_POLL_SECONDS / 100)
        return done

    def result(self, future: Future[str]) -> Any:
        """What the task returned. What it raised is raised here."""
        while True:
            try:
                path = Path(future.result(_POLL_SECONDS))
                break
            except TimeoutError:
                if future.status == "error":
                    raise
                self.threads()
            except CancelledError:
                raise self._lost() from None
            except worker.Unfit as fault:
                raise StudypathError(f"A worker {fault}") from None
            except KilledWorker as error:
                raise WorkersDied(
                    f"{error.allowed_failures + 1} workers died on the same task, the last at "
                    f"{error.last_worker.address}. They may need more memory; their logs say."
                ) from None
        future.release()
        value = read_parcel(path)
        path.unlink()
        return value

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except (OSError, CancelledError):
            raise self._lost() from None

    def _lost(self) -> StudypathError:
        return StudypathError(f"The scheduler at {self._address} stopped answering. Run this again once it is back.")
