"""Where each lecture's file lies, and what each learner has seen of it."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# Only an ingest writes here. A resource's own `file` can be edited, so it is never opened.
sa.Table(
    "locations",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("file", sa.Text, nullable=False),  # What the resource called it then
    sa.Column("path", sa.Text, nullable=False),  # JSON; relative where it lies in the workspace
    sa.Index("locations_by_id", "id", unique=True),
)

sa.Table(
    "viewings",
    metadata,
    seq(),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("spans", sa.Text, nullable=False),  # JSON
    sa.Column("position", sa.Double, nullable=False),
    sa.Index("viewings_by_identity", "learner", "resource", unique=True),
)
