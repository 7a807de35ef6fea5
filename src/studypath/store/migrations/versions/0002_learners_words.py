"""What learners say of concepts, and their conversations with the advisor."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "statements",
        _seq(),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("stance", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Index("statements_by_learner", "learner"),
    )
    op.create_table(
        "conversations",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("learner", sa.BigInteger),
        sa.Column("updated", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Index("conversations_by_id", "id", unique=True),
        sa.Index("conversations_by_learner", "learner"),
    )
