"""Erasures, holds and retention periods."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "erasures",
        _seq(),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("scrubbed", sa.Boolean, nullable=False),
        sa.Column("readmitted", sa.Boolean, nullable=False),
    )
    op.create_table(
        "suppressions",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("erasure", sa.BigInteger, nullable=False),
        sa.Index("suppressions_by_digest", "digest", unique=True),
        sa.Index("suppressions_by_kind", "kind"),
    )
    op.create_table("suppression_keys", _seq(), sa.Column("secret", sa.Text, nullable=False))
    op.create_table(
        "requests",
        _seq(),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Index("requests_by_identity", "learner", "kind", unique=True),
    )
    op.create_table(
        "retention",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("days", sa.BigInteger, nullable=False),
        sa.Index("retention_by_kind", "kind", unique=True),
    )
