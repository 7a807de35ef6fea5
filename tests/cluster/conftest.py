import pytest

from benchmarks.loopback import loopback


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    pytest.importorskip("distributed", reason="the cluster extra is not installed")
    with loopback(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    """A scheduler with two workers. Those that an earlier test has killed are replaced."""
    while sum(process.poll() is None for process in running.processes[1:]) < 2:
        running.start_worker()
    return running


@pytest.fixture
def bare(tmp_path):
    """A scheduler of the test's own, with no workers."""
    pytest.importorskip("distributed", reason="the cluster extra is not installed")
    with loopback(tmp_path / "cluster") as cluster:
        yield cluster
