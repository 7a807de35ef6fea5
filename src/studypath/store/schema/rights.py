"""Learners' data rights: who was erased, who must not be, and how long things are kept."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "erasures",
    metadata,
    seq(),
    sa.Column("time", sa.Double, nullable=False),
    # False until the database's files have been rewritten.
    sa.Column("scrubbed", sa.Boolean, nullable=False),
    sa.Column("readmitted", sa.Boolean, nullable=False),
)

# A keyed hash of each id that an erased learner went by.
sa.Table(
    "suppressions",
    metadata,
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("erasure", sa.BigInteger, nullable=False),
    sa.Index("suppressions_by_digest", "digest", unique=True),
    sa.Index("suppressions_by_kind", "kind"),
)

sa.Table("suppression_keys", metadata, seq(), sa.Column("secret", sa.Text, nullable=False))

# Holds, and requests to be erased.
sa.Table(
    "requests",
    metadata,
    seq(),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Index("requests_by_identity", "learner", "kind", unique=True),
)

sa.Table(
    "retention",
    metadata,
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("days", sa.BigInteger, nullable=False),
    sa.Index("retention_by_kind", "kind", unique=True),
)
