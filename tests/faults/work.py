"""The work that gets killed. Each piece tells `steps` when a caller would be told that it is done."""

import threading

from studypath import Workspace
from studypath.data.records import Event
from studypath.store import inbox
from studypath.store.transaction import Transaction

ERASED, ALIAS = "zqx-wolke-4471", "mdl-quarz-9902"
BATCHES = [
    [
        Event(f"writer-{batch % 3}", f"new{batch}", 1.8e9 + 10 * batch + n, id=f"{batch}.{n}" if batch % 2 else None)
        for n in range(3)
    ]
    for batch in range(8)
]
"""Each names a new resource. Half have ids, and the others are told apart by their times."""


def ingest(folder, url, steps):
    with Workspace(folder, url) as school:
        school.ingest(folder.parent / "next", progress=steps.progress)
        steps.acknowledge(True)


def ingest_that_commits_early(folder, url, steps):
    def commit(transaction, *_):
        transaction.connection.rows("COMMIT")
        transaction.connection.rows("BEGIN")

    steps.before(Transaction, "numbers", commit)
    ingest(folder, url, steps)


def record(folder, url, steps):
    """The middle batches arrive while another writer holds the database, and go through the inbox."""
    # The inbox is emptied in this thread instead, where the steps are counted.
    threading.Thread.start, inbox.PATIENCE_SECONDS = lambda thread: None, 0.001

    def write(numbers):
        for number in numbers:
            school._store.record(BATCHES[number])
            steps.acknowledge(number)

    with Workspace(folder, url) as school:
        write(range(3))
        with school._store.database.transaction(write=True):
            write(range(3, 6))
        school._store.settle()
        write(range(6, 8))


def record_that_acknowledges_early(folder, url, steps):
    with Workspace(folder, url) as school:
        for number, batch in enumerate(BATCHES):
            steps.acknowledge(number)
            school._store.record(batch)


def build(folder, url, steps):
    with Workspace(folder, url) as school:
        school.build(progress=steps.progress)
        steps.acknowledge(True)


def migrate(folder, url, steps):
    with Workspace(folder, url):
        steps.acknowledge(True)


def erase(folder, url, steps):
    with Workspace(folder, url) as school:
        school.rights.erase([ERASED], progress=steps.progress)
        steps.acknowledge(True)


def back_up(folder, url, steps):
    with Workspace(folder, url) as school:
        school.backup(folder.parent / "backup.zip", progress=steps.progress)
        steps.acknowledge(True)


def restore(folder, url, steps):
    Workspace.restore(folder.parent / "backup.zip", folder, url, progress=steps.progress)
    steps.acknowledge(True)
