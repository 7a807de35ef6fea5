"""What Canvas Data and OneRoster last said."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "mirror",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("kind", "course", "school", "fields")),
        sa.Column("changed", sa.Double),
        sa.Column("gone", sa.Boolean, nullable=False),
        sa.Index("mirror_by_id", "id", unique=True),
        sa.Index("mirror_by_course", "course"),
    )
    op.create_table(
        "enrolments",
        _seq(),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("learner", sa.BigInteger),
        *(sa.Column(name, sa.Text) for name in ("course", "via", "school", "role")),
        *(sa.Column(name, sa.Double) for name in ("starts", "ends", "changed")),
        sa.Column("gone", sa.Boolean, nullable=False),
        sa.Column("held", sa.Boolean),
        sa.Index("enrolments_by_id", "id", unique=True),
        sa.Index("enrolments_by_course", "course"),
        sa.Index("enrolments_by_learner", "learner"),
    )
    op.create_table(
        "barred",
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Index("barred_by_learner", "learner", unique=True),
    )
