"""What activity logs leave to be worked out: players' signals, voided statements, and who acts as staff."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "signals",
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Column("microseconds", sa.BigInteger),
        sa.Column("kind", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Double) for name in ("position", "target", "length", "progress", "score")),
        sa.Column("segments", sa.Text),
        sa.Index("signals_by_learner", "learner", "resource"),
    )
    op.create_table("voided", _seq())
    op.create_table(
        "seen_teaching",
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("course", sa.Text, nullable=False),
        sa.Index("seen_teaching_by_identity", "learner", "course", unique=True),
    )
