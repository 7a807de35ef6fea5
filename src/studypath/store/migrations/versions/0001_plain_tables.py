"""The plain tables, lectures, the graph, the catalogue revision and the model versions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_HAS_ID = sa.text("id IS NOT NULL")


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "head",
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("model", sa.BigInteger),
    )
    op.create_table("models", _seq(), sa.Column("published", sa.Double, nullable=False))
    op.create_table(
        "learners",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Index("learners_by_id", "id", unique=True),
    )
    op.create_table(
        "actions",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Index("actions_by_id", "id", unique=True),
    )
    op.create_table(
        "resources",
        _seq(),
        sa.Column("revision", sa.BigInteger, nullable=False),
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
        sa.Column("tags", sa.Text, nullable=False),
        sa.Column("start", sa.Double),
        sa.Column("end", sa.Double),
        sa.Index("resources_by_id", "id", unique=True),
        sa.Index("resources_by_place", "place"),
        sa.Index("resources_by_revision", "revision"),
    )
    op.create_table(
        "concepts",
        _seq(),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("description", sa.Text),
        sa.Column("aliases", sa.Text, nullable=False),
        sa.Index("concepts_by_id", "id", unique=True),
    )
    op.create_table(
        "links",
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
    op.create_table(
        "members",
        _seq(),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Index("members_by_identity", "learner", "resource", unique=True),
        sa.Index("members_by_role", "role", "resource"),
    )
    op.create_table(
        "events",
        _seq(),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger),
        sa.Column("microseconds", sa.BigInteger),
        sa.Column("action", sa.BigInteger, nullable=False),
        sa.Column("progress", sa.Double),
        sa.Column("score", sa.Double),
        sa.Column("query", sa.Text),
        sa.Column("id", sa.Text),
        sa.Column("fingerprint", sa.BigInteger),
        sa.Index("events_by_learner", "learner", "fingerprint", unique=True),
        sa.Index("events_by_id", "id", unique=True, sqlite_where=_HAS_ID, postgresql_where=_HAS_ID),
    )
    op.create_table(
        "segments",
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
    op.create_table(
        "origins",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Index("origins_by_id", "id", unique=True),
    )
    op.create_table(
        "edits",
        _seq(),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("relation", sa.Text),
        sa.Column("target", sa.Text),
        sa.Column("name", sa.Text),
    )
    op.create_table(
        "inferred_concepts",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("aliases", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("description", sa.Text),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
    )
    op.create_table(
        "inferred_facts",
        _seq(),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("relation", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("evidence", sa.Text, nullable=False),
    )
    op.execute("INSERT INTO head (revision) VALUES (0)")
