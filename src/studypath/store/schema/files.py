"""What resources' files hold."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "segments",
    metadata,
    seq(),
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
    seq(),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("value", sa.Text, nullable=False),  # JSON
    sa.Index("traits_by_identity", "resource", "name", unique=True),
)

# What a folder of lectures last said of each resource, to tell a changed file from a teacher's edit.
sa.Table(
    "origins",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),  # JSON
    sa.Index("origins_by_id", "id", unique=True),
)
