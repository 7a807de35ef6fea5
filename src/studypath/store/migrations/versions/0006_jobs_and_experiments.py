"""Jobs, their schedules, and experiments."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "jobs",
        _seq(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("account", sa.BigInteger),
        sa.Column("arguments", sa.Text, nullable=False),
        sa.Column("result", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("started", sa.Double),
        sa.Column("finished", sa.Double),
        sa.Index("jobs_by_state", "state"),
    )
    op.create_table(
        "schedules",
        _seq(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("rule", sa.Text, nullable=False),
        sa.Column("due", sa.Double, nullable=False),
        sa.Index("schedules_by_kind", "kind", unique=True),
    )
    op.create_table(
        "experiments",
        _seq(),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("salt", sa.Text, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("stopped", sa.Double),
    )
    op.create_table(
        "arms",
        _seq(),
        sa.Column("experiment", sa.BigInteger, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Column("model", sa.BigInteger),
        sa.Column("diversity", sa.Double),
        sa.Column("popularity", sa.Boolean, nullable=False),
    )
    op.create_table(
        "impressions",
        sa.Column("arm", sa.BigInteger, nullable=False),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Column("microseconds", sa.BigInteger, nullable=False),
        sa.Column("surface", sa.Text, nullable=False),
        sa.Column("place", sa.BigInteger, nullable=False),
        sa.Index("impressions_by_identity", "learner", "arm", "resource", unique=True),
    )
