"""The one object through which the rest of the product reads and writes what it keeps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from studypath.data.records import Edit, Event, Resource, Statement
from studypath.data.segments import Segment
from studypath.errors import StudypathError
from studypath.store import aliases, catalogue, graph, inbox, model_versions, segments, statements, traits
from studypath.store.catalogue import Changes
from studypath.store.conversations import Conversations
from studypath.store.database import Database, Row
from studypath.store.events import Activity, last_number
from studypath.store.forgetting import scrub, unscrubbed
from studypath.store.migrate import ensure_current
from studypath.store.model_folder import Arrays
from studypath.store.sqlite import SqliteDatabase
from studypath.store.transaction import write_transaction
from studypath.store.writer import Writer, read_origins

if TYPE_CHECKING:
    from studypath.data.tables import Tables

_POSTGRES_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")
_REVISION = "SELECT revision FROM head"


class Head(NamedTuple):
    revision: int
    """Rises with each transaction that changes the catalogue or the graph. Plain events leave it alone."""
    model: int | None


class Snapshot(NamedTuple):
    tables: Tables
    revision: int
    last_event: int
    """A mark for `Store.latest`: every event that is stored later lies above it."""


class Latest(NamedTuple):
    """The events and members of the learners who have events above a mark."""

    before: Tables
    """Without the events above the mark."""
    now: Tables
    last_event: int
    revision: int


class Store:
    """A workspace's database and built models, safe to share between threads and processes.

    The database is a SQLite file in `folder`, or the PostgreSQL database at `url`. Writers take turns; readers never
    wait. Only `writing`, `snapshot` and `latest` load Polars.
    """

    def __init__(self, folder: Path, url: str | None = None) -> None:
        folder = Path(folder)
        self._database = _postgres(url) if url else SqliteDatabase(folder)
        self.folder, self.url = folder.absolute(), url
        self._models = self.folder / "models"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StudypathError(f"{folder} cannot be used as a workspace folder: {error.strerror}.") from None
        ensure_current(self._database)
        self._inbox = inbox.Inbox(self._database)
        if not self._database.shared:
            # The file's own table has rows only in a backup's copy of the database.
            self._inbox.settle(0)
            self._inbox = inbox.Inbox(self._database, self.folder / inbox.FOLDER)
        self._inbox.settle(0)

    def close(self) -> None:
        self._inbox.close()
        self._database.close()

    @property
    def database(self) -> Database:
        """For the parts of the platform that keep tables of their own."""
        return self._database

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """One transaction for a whole ingest. Unless the block ends normally, nothing changes."""
        with write_transaction(self._database) as transaction, transaction.connection.bulk_loading():
            yield (writer := Writer(transaction))
        self.settle()
        if writer.gate.removed:
            # The ingest stands, whatever happens here. A server, or the next erasure, tries again.
            with suppress(StudypathError):
                self.scrub()

    def record(self, events: Sequence[Event]) -> int:
        """Store events durably and count the new ones. An event whose `id` is already stored is not new.

        During a long write they go to the inbox, where `activity` finds them and other readers do not yet.
        """
        return self._inbox.record(events) if events else 0

    def settle(self) -> None:
        """Move the events that wait in the inbox to the others, unless a long write is still in the way."""
        self._inbox.settle()

    def drain(self, learner: str | None = None) -> None:
        """As `settle`, but it waits and fails as any write does. With `learner`, only if events of theirs wait."""
        self._inbox.drain(learner)

    def scrub(self) -> None:
        """Finish every erasure whose rows are deleted, by rewriting the files that may still hold their bytes."""
        if unscrubbed(self._database):
            # Events of theirs may have reached the inbox while the rows were deleted. Leaving it, they are dropped.
            self._inbox.drain()
            self._inbox.rewrite()
            scrub(self._database)

    def edit_resource(self, id: str, /, **fields: Any) -> None:
        """Set fields of a `Resource`. `None` clears one."""
        with write_transaction(self._database) as transaction:
            catalogue.edit_resource(transaction, id, fields)

    def snapshot(self, *, lean: bool = False, most_events: int | None = None) -> Snapshot:
        """Everything as of one moment, in order of arrival. Unlisted resources come after the listed ones.

        Learners who have opted out are left out, so nothing learns from them. `most_events` keeps the last to arrive.
        With `lean`, the events take a third of the memory and serve only to make histories, as in `Dataset` and
        `Activity`: their texts are categorical and they have no `id`.
        """
        from studypath.store.snapshot import read_tables

        self.settle()
        with self._database.transaction() as connection:
            tables = read_tables(connection, lean=lean, most_events=most_events)
            return Snapshot(tables, connection.value(_REVISION), last_number(connection))

    def everyone(self) -> Tables:
        """The members, statements and lean events of all learners, even those who have opted out."""
        from studypath.store.snapshot import read_everyone

        self.settle()
        with self._database.transaction() as connection:
            return read_everyone(connection)

    def latest(self, after: int) -> Latest:
        """What has been done since the mark `after`, as of one moment. Learners who have opted out are left out."""
        from studypath.store.snapshot import read_latest

        self.settle()
        with self._database.transaction() as connection:
            return Latest(*read_latest(connection, after), last_number(connection), connection.value(_REVISION))

    def activity(self, learner: str) -> Activity:
        """One learner's events and memberships in order of arrival; empty for an unknown learner."""
        return self._inbox.activity(learner)

    def own_id(self, table: str, id: str) -> str:
        """The id under which one of the `learners` or `resources` is stored, given that or an alias."""
        with self._database.connection() as connection:
            return aliases.resolve(connection, table, [id]).get(id, id)

    def head(self) -> Head:
        """The catalogue's revision and the current model. It is cheap enough to ask on each request."""
        with self._database.connection() as connection:
            return Head(*connection.rows("SELECT revision, model FROM head")[0])

    def changes(self, since: int) -> Changes:
        """The resources and links that are new or changed after a revision. Since 0, that is all of them."""
        with self._database.transaction() as connection:
            return catalogue.read_changes(connection, since)

    def segments(self, resource: str) -> list[Segment]:
        """What a resource's file holds, in reading order; empty for an unknown resource."""
        with self._database.connection() as connection:
            return segments.read(connection, resource)

    def contents(self, since: int) -> list[tuple[Resource, list[Segment]]]:
        """The resources that are new or changed after a revision, each with its segments."""
        with self._database.transaction() as connection:
            held = segments.changed(connection, since)
            return [(resource, held.get(resource.id, [])) for resource in catalogue.changed(connection, since)]

    def traits(self, resource: str) -> dict[str, Any]:
        """What a resource's file holds besides text, by name."""
        with self._database.connection() as connection:
            return traits.of_resource(connection, resource)

    def trait(self, name: str) -> dict[str, Any]:
        """One trait's value for each resource that has it."""
        with self._database.connection() as connection:
            return traits.by_name(connection, name)

    def origins(self) -> dict[str, Any]:
        with self._database.connection() as connection:
            return read_origins(connection)

    def concepts(self) -> list[Row]:
        """The id, name, description and aliases of each concept that a table listed, in order of arrival."""
        with self._database.connection() as connection:
            return graph.read(connection, graph.AUTHORED_CONCEPTS)

    def add_statements(self, said: Sequence[Statement]) -> None:
        with write_transaction(self._database) as transaction:
            statements.add(transaction, said)

    def statements(self, learner: str) -> list[Statement]:
        """What one learner has said of concepts and resources, oldest first."""
        with self._database.connection() as connection:
            return statements.read(connection, learner)

    @property
    def conversations(self) -> Conversations:
        return Conversations(self._database)

    def add_edit(self, *edits: Edit) -> None:
        with write_transaction(self._database) as transaction:
            graph.append(transaction.connection, graph.EDITS, edits)
            transaction.changes += 1

    def graph_changed(self, revision: int, edits: int) -> bool:
        """Whether a concept or link has changed after a revision, or the teachers' edits no longer number `edits`."""
        with self._database.connection() as connection:
            return graph.changed(connection, revision, edits)

    def edits(self) -> list[Edit]:
        """Teachers' corrections of the graph, oldest first."""
        with self._database.connection() as connection:
            return list(map(Edit._make, graph.read(connection, graph.EDITS)))

    def inferred(self) -> tuple[list[Row], list[Row]]:
        """The concepts and facts of one build, in their order. Aliases and evidence come back as lists."""
        with self._database.transaction() as connection:
            return graph.read(connection, graph.INFERRED_CONCEPTS), graph.read(connection, graph.INFERRED_FACTS)

    def inferred_concepts(self) -> list[Row]:
        """The concepts alone, since the facts are far more and slow to decode."""
        with self._database.transaction() as connection:
            return graph.read(connection, graph.INFERRED_CONCEPTS)

    @property
    def versions(self) -> model_versions.StoredVersions:
        return model_versions.StoredVersions(self._database, self._models)

    def publish_model(self, arrays: Arrays, manifest: dict[str, Any], replacing: int | None = None) -> int:
        """Save a model and make it current, and return its version. If interrupted, the previous one stays in use.

        With `replacing`, that version must still be the current one.
        """
        return model_versions.publish(self._database, self._models, arrays, manifest, replacing)

    def open_model(self, version: int) -> tuple[Arrays, dict[str, Any]]:
        """A model's arrays, memory-mapped so that no write reaches the file, and its manifest."""
        return model_versions.open_version(self._models, version)


def _postgres(url: str) -> Database:
    scheme, separator, rest = url.partition("://")
    if not separator or scheme.lower() not in _POSTGRES_SCHEMES:
        raise StudypathError("The database URL must begin with postgresql://. Leave it unset to use SQLite.")
    try:
        from studypath.store.postgres import PostgresDatabase
    except ImportError:
        raise StudypathError("PostgreSQL needs its driver. Run: pip install 'studypath[postgres]'") from None
    return PostgresDatabase(f"postgresql://{rest}")
