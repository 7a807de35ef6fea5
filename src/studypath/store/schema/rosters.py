"""What Canvas Data and OneRoster last said, since their next export may hold only changes."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# Rows of the catalogue, as `readers.platforms.mirrored` describes them, and each course's last outline.
sa.Table(
    "mirror",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    *(sa.Column(name, sa.Text) for name in ("kind", "course", "school", "fields")),
    sa.Column("changed", sa.Double),
    sa.Column("gone", sa.Boolean, nullable=False),
    sa.Index("mirror_by_id", "id", unique=True),
    sa.Index("mirror_by_course", "course"),
)

# `id` is a digest, because schools build it from the learner's id. A deletion that came first has no learner.
sa.Table(
    "enrolments",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("learner", sa.BigInteger),
    *(sa.Column(name, sa.Text) for name in ("course", "via", "school", "role")),
    *(sa.Column(name, sa.Double) for name in ("starts", "ends", "changed")),
    sa.Column("gone", sa.Boolean, nullable=False),
    # Whether it held when `members` was last worked out; null before then.
    sa.Column("held", sa.Boolean),
    sa.Index("enrolments_by_id", "id", unique=True),
    sa.Index("enrolments_by_course", "course"),
    sa.Index("enrolments_by_learner", "learner"),
)

sa.Table(
    "barred",
    metadata,
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Index("barred_by_learner", "learner", unique=True),
)
