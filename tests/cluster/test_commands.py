from itertools import count

import pytest

from studypath import Workspace
from tests.cli.test_commands import run  # noqa: F401
from tests.ingest.test_ingest import archive, write
from tests.ingest.test_lectures import COURSE, srt


@pytest.fixture
def tasks(cluster, monkeypatch):
    """Lists the tasks that are sent. Once `kill_after(n)` more have been, a worker is killed with its share of them."""
    from studypath.cluster.connection import Connection

    class Sent(list):
        fatal = None

        def kill_after(self, number):
            self.fatal = len(self) + number

    sent, numbers, submit = Sent(), count(1), Connection.submit

    def watched(connection, task):
        future = submit(connection, task)
        sent.append(task)
        if next(numbers) == sent.fatal:
            victim = next(process for process in cluster.processes[1:] if process.poll() is None)
            victim.kill()
            victim.wait()
        return future

    monkeypatch.setattr(Connection, "submit", watched)
    return sent


def model_of(school):
    arrays, manifest = school._store.open_model(school._store.head().model)
    return manifest["layout"], {name: (array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()}


def test_a_build_and_all_lists_equal_one_machines_though_workers_are_killed(school, cluster, tasks, monkeypatch):
    monkeypatch.setattr("studypath.models.counts.PARTITION_STEPS", 200)
    monkeypatch.setattr("studypath.data.arrays._MOST_PER_BATCH", 32)
    school.record("learner-1", query="geology")
    school.mark("learner-2", "idea of chess")
    school.set_goal("learner-3", "idea of french")
    school.rights.personalise("learner-4", False)
    assert school.build().trees
    model, lists = model_of(school), school.recommend_all()
    assert not tasks

    tasks.kill_after(12)
    school.build(scheduler=cluster.address)
    assert len(tasks) > 30 and model_of(school) == model

    cluster.start_worker()
    tasks.kill_after(4)
    monkeypatch.setenv("STUDYPATH_SCHEDULER", cluster.address)
    assert school.recommend_all().equals(lists) and len(tasks) > tasks.fatal
    tasks.clear()
    assert school.recommend_all(scheduler="").equals(lists) and not tasks
    assert not list((school.folder / "cache" / "cluster").iterdir())


def test_lectures_are_read_as_on_one_machine_though_a_worker_is_killed(cluster, tasks, tmp_path, monkeypatch):
    studio = pytest.importorskip("benchmarks.lecture_studio", reason="the media extra is not installed")
    monkeypatch.chdir(tmp_path)
    course = write(tmp_path / "c", COURSE | {"broken.pdf": "%PDF-1.4 cut", "hash.srt": srt("Keys go to buckets.")})
    studio.record(course / "hash.mp4", [studio.Scene("Hash tables", seconds=4)], sound=False, inset=False, rate=1)
    extra = archive(tmp_path / "extra.zip", {"notes/heaps.md": "# Heaps\n\nA heap keeps its least key on top."})

    def ingested(folder, **options):
        with Workspace(folder) as school:
            report = school.ingest("c", extra, **options)
            changes = school._store.changes(0)
            held = {resource: school._store.segments(resource.id) for resource in changes.resources}
            return report.to_dict(), held, sorted(path.name for path in school.folder.glob("thumbnails/*"))

    report, held, thumbnails = alone = ingested("alone")
    assert report["rejected"] == 1 and thumbnails and "Hash tables" in str(held)
    tasks.kill_after(3)
    assert ingested("spread", scheduler=cluster.address) == alone and len(tasks) > 3
    tasks.clear()
    assert ingested("spread", scheduler=cluster.address)[1] == held and not tasks


def test_the_commands_take_a_scheduler(cluster, tasks, school, tmp_path, run):  # noqa: F811
    write(tmp_path / "c", {"heaps.md": "# Heaps\n\nA heap keeps its least key on top."})
    for command in ("ingest c", "build --model transitions", "recommend --all"):
        tasks.clear()
        assert not run(f"{command} --scheduler {cluster.address}", school).code and tasks
    assert "goes with --all" in run(f"recommend learner-1 --scheduler {cluster.address}", school).err


def test_the_tests_cluster_listens_on_loopback_alone(cluster):
    import psutil

    alive = [psutil.Process(process.pid) for process in cluster.processes if process.poll() is None]
    assert {one.laddr.ip for process in alive for one in process.net_connections()} == {"127.0.0.1"}
