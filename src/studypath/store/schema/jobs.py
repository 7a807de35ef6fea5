"""Work that runs in a process of its own, and the timetable of rebuilds."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "jobs",
    metadata,
    seq(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("account", sa.BigInteger),
    sa.Column("arguments", sa.Text, nullable=False),  # JSON
    sa.Column("result", sa.Text),  # JSON
    sa.Column("error", sa.Text),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("started", sa.Double),
    sa.Column("finished", sa.Double),
    sa.Index("jobs_by_state", "state"),
)

sa.Table(
    "schedules",
    metadata,
    seq(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("rule", sa.Text, nullable=False),  # JSON
    sa.Column("due", sa.Double, nullable=False),
    sa.Index("schedules_by_kind", "kind", unique=True),
)
