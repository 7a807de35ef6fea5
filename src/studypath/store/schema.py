"""The database's tables as they are now. Each change here needs a migration; a test compares the two.

`seq` numbers a table's rows in order of arrival, and is how other tables refer to them. `revision` is the catalogue
revision that last changed a row. There are no foreign keys, because PostgreSQL checks them row by row during an
ingest; the single writer creates the rows that it refers to first.
"""

import sqlalchemy as sa

metadata = sa.MetaData()


def _seq() -> sa.Column[int]:
    # Only the exact type INTEGER makes the key SQLite's row id.
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


sa.Table(
    "head",
    metadata,
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("model", sa.BigInteger),
)

sa.Table("models", metadata, _seq(), sa.Column("published", sa.Double, nullable=False))

# The only place that holds learners' ids.
sa.Table(
    "learners",
    metadata,
    _seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Index("learners_by_id", "id", unique=True),
)

sa.Table(
    "actions",
    metadata,
    _seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Index("actions_by_id", "id", unique=True),
)

sa.Table(
    "resources",
    metadata,
    _seq(),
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
    _seq(),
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
    _seq(),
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
    _seq(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Index("members_by_identity", "learner", "resource", unique=True),
    sa.Index("members_by_role", "role", "resource"),
)

_HAS_ID = sa.text("id IS NOT NULL")

sa.Table(
    "events",
    metadata,
    _seq(),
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

sa.Table(
    "segments",
    metadata,
    _seq(),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("modality", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("start", sa.Double),
    sa.Column("end", sa.Double),
    sa.Column("page", sa.BigInteger),
    sa.Column("role", sa.Text),
    sa.Column("emphasis", sa.Double),
    sa.Column("thumbnail", sa.Text),
    sa.Index("segments_by_resource", "resource"),
)

sa.Table(
    "traits",
    metadata,
    _seq(),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("value", sa.Text, nullable=False),  # JSON
    sa.Index("traits_by_identity", "resource", "name", unique=True),
)

# What a folder of lectures last said of each resource, to tell a changed file from a teacher's edit.
sa.Table(
    "origins",
    metadata,
    _seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),  # JSON
    sa.Index("origins_by_id", "id", unique=True),
)

sa.Table(
    "edits",
    metadata,
    _seq(),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text),
    sa.Column("target", sa.Text),
    sa.Column("name", sa.Text),
)

# Each build replaces these two.
sa.Table(
    "inferred_concepts",
    metadata,
    _seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("aliases", sa.Text, nullable=False),  # JSON
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("description", sa.Text),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
)

sa.Table(
    "inferred_facts",
    metadata,
    _seq(),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("evidence", sa.Text, nullable=False),  # JSON
)

# The subject is an id, because most concepts have no row.
sa.Table(
    "statements",
    metadata,
    _seq(),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("stance", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Index("statements_by_learner", "learner"),
)

sa.Table(
    "conversations",
    metadata,
    _seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("learner", sa.BigInteger),
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # JSON
    sa.Index("conversations_by_id", "id", unique=True),
    sa.Index("conversations_by_learner", "learner"),
)
