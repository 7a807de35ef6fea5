"""Where each lecture's file lies, and what each learner has seen of it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "locations",
        sa.Column("seq", number, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Index("locations_by_id", "id", unique=True),
    )
    op.create_table(
        "viewings",
        sa.Column("seq", number, primary_key=True, autoincrement=False),
        sa.Column("learner", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Column("spans", sa.Text, nullable=False),
        sa.Column("position", sa.Double, nullable=False),
        sa.Index("viewings_by_identity", "learner", "resource", unique=True),
    )
