"""Event numbers that are never given out twice, and the inbox for events that arrive while the database is locked."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    for name in ("last_event", "last_from_inbox"):
        op.add_column("head", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    op.execute("UPDATE head SET last_event = (SELECT coalesce(max(seq), 0) FROM events)")
    op.create_table(
        "inbox",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("event", sa.Text, nullable=False),
        sa.Index("inbox_by_sender", "sender"),
        sa.Index("inbox_by_id", "id", unique=True),
    )
