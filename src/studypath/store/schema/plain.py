"""The plain tables, and the model in use."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "head",
    metadata,
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("model", sa.BigInteger),
    # The highest number that an event has ever had. It stays when that event is deleted.
    sa.Column("last_event", sa.BigInteger, nullable=False, server_default="0"),
    # The rows of the inbox up to this one have been moved to the events.
    sa.Column("last_from_inbox", sa.BigInteger, nullable=False, server_default="0"),
)

sa.Table("models", metadata, seq(), sa.Column("published", sa.Double, nullable=False))

# The only place that keeps learners' ids.
sa.Table(
    "learners",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Index("learners_by_id", "id", unique=True),
)

sa.Table(
    "actions",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Index("actions_by_id", "id", unique=True),
)

sa.Table(
    "resources",
    metadata,
    seq(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    # The rank in the catalogue; null while no resources table lists the resource.
    sa.Column("place", sa.BigInteger),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    sa.Column("description", sa.Text),
    sa.Column("requirements", sa.Text),
    sa.Column("url", sa.Text),
    sa.Column("file", sa.Text),
    sa.Column("duration", sa.Double),
    sa.Column("level", sa.Text),
    sa.Column("position", sa.Double),
    sa.Column("visible", sa.Boolean, nullable=False),
    sa.Column("opens", sa.Double),
    sa.Column("closes", sa.Double),
    sa.Column("tags", sa.Text, nullable=False),  # a JSON array
    sa.Column("start", sa.Double),
    sa.Column("end", sa.Double),
    sa.Index("resources_by_id", "id", unique=True),
    sa.Index("resources_by_place", "place"),
    sa.Index("resources_by_revision", "revision"),
)

sa.Table(
    "concepts",
    metadata,
    seq(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("name", sa.Text),
    sa.Column("description", sa.Text),
    sa.Column("aliases", sa.Text, nullable=False),  # a JSON array
    sa.Index("concepts_by_id", "id", unique=True),
)

# The ends are ids, not row numbers, because a link may name an entity that no table lists.
sa.Table(
    "links",
    metadata,
    seq(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("weight", sa.Double),
    sa.Column("group", sa.Text),
    sa.Index("links_by_identity", "relation", "source", "target", unique=True),
    sa.Index("links_by_revision", "revision"),
)

sa.Table(
    "members",
    metadata,
    seq(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Index("members_by_identity", "learner", "resource", unique=True),
    sa.Index("members_by_role", "role", "resource"),
    sa.Index("members_by_resource", "resource"),
)

# Events that wait for the write lock. SQLite locks a whole file, so there the rows lie in a copy of this table.
sa.Table(
    "inbox",
    metadata,
    seq(),
    sa.Column("sender", sa.Text, nullable=False),  # the learner's id, since they may have no row yet
    sa.Column("id", sa.Text),
    sa.Column("event", sa.Text, nullable=False),  # a JSON array
    sa.Index("inbox_by_sender", "sender"),
    sa.Index("inbox_by_id", "id", unique=True),
)

_HAS_ID = sa.text("id IS NOT NULL")

sa.Table(
    "events",
    metadata,
    seq(),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger),
    sa.Column("microseconds", sa.BigInteger),
    sa.Column("action", sa.BigInteger, nullable=False),
    sa.Column("progress", sa.Double),
    sa.Column("score", sa.Double),
    sa.Column("query", sa.Text),
    sa.Column("id", sa.Text),
    # Identifies an ingested event that has no id among its learner's events; otherwise null.
    sa.Column("fingerprint", sa.BigInteger),
    # One index both refuses duplicates and finds a learner's history.
    sa.Index("events_by_learner", "learner", "fingerprint", unique=True),
    sa.Index("events_by_id", "id", unique=True, sqlite_where=_HAS_ID, postgresql_where=_HAS_ID),
)
