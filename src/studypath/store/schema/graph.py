"""What builds infer, and teachers' corrections of it."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "edits",
    metadata,
    seq(),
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
    seq(),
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
    seq(),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("evidence", sa.Text, nullable=False),  # JSON
)
