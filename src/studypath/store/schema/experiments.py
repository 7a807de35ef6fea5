"""A/B experiments, and what they showed to whom."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "experiments",
    metadata,
    seq(),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("salt", sa.Text, nullable=False),
    sa.Column("started", sa.Double, nullable=False),
    sa.Column("stopped", sa.Double),
)

sa.Table(
    "arms",
    metadata,
    seq(),
    sa.Column("experiment", sa.BigInteger, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("weight", sa.Double, nullable=False),
    sa.Column("model", sa.BigInteger),
    sa.Column("diversity", sa.Double),
    sa.Column("popularity", sa.Boolean, nullable=False),
)

# The first time that an arm suggested a resource to a learner. Showing it again adds no row.
sa.Table(
    "impressions",
    metadata,
    sa.Column("arm", sa.BigInteger, nullable=False),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Column("microseconds", sa.BigInteger, nullable=False),
    sa.Column("surface", sa.Text, nullable=False),
    sa.Column("place", sa.BigInteger, nullable=False),
    sa.Index("impressions_by_identity", "learner", "arm", "resource", unique=True),
)
