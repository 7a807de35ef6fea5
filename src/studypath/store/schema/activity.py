"""What activity logs leave to be worked out, kept because the rest of it may come in another file or on another day."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# The fields of `Signal`. `seq` is a digest of its identity, and the fingerprint of the event that follows from it.
sa.Table(
    "signals",
    metadata,
    # Not SQLite's row id, or each signal would land on a random page of a table that outgrows the cache.
    sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("microseconds", sa.BigInteger),
    sa.Column("kind", sa.BigInteger, nullable=False),
    *(sa.Column(name, sa.Double) for name in ("position", "target", "length", "progress", "score")),
    sa.Column("segments", sa.Text),
    sa.Index("signals_by_learner", "learner", "resource"),
)

# `seq` is the digest of a statement's id.
sa.Table("voided", metadata, seq())

# Apart from `members`, since a guess from a log must give nobody access to a course.
sa.Table(
    "seen_teaching",
    metadata,
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("course", sa.Text, nullable=False),  # Empty where the log names none
    sa.Index("seen_teaching_by_identity", "learner", "course", unique=True),
)
