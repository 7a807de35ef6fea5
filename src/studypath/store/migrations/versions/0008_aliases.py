"""Other ids of resources and learners, and what courses' exports last said."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "resource_aliases",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Column("original", sa.BigInteger, nullable=False),
        sa.Index("resource_aliases_by_id", "id", unique=True),
    )
    op.create_table(
        "learner_aliases",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Index("learner_aliases_by_id", "id", unique=True),
        sa.Index("learner_aliases_by_learner", "learner"),
    )
    op.create_table(
        "exported",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("course", sa.Text, nullable=False),
        sa.Column("given", sa.Text, nullable=False),
        sa.Index("exported_by_id", "id", unique=True),
        sa.Index("exported_by_course", "course"),
    )
