"""What learners say, alone and to the advisor."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# The subject is an id, because most concepts have no row.
sa.Table(
    "statements",
    metadata,
    seq(),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("stance", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Index("statements_by_learner", "learner"),
)

sa.Table(
    "conversations",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("learner", sa.BigInteger),
    sa.Column("updated", sa.Double, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # JSON
    sa.Index("conversations_by_id", "id", unique=True),
    sa.Index("conversations_by_learner", "learner"),
)
