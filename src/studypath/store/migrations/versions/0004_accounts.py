"""Accounts, sessions, API keys and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "accounts",
        _seq(),
        sa.Column("name", sa.Text),
        sa.Column("folded_name", sa.Text),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("learner", sa.BigInteger),
        sa.Column("password_hash", sa.Text),
        sa.Column("active", sa.Boolean, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Index("accounts_by_name", "folded_name", unique=True),
        sa.Index("accounts_by_learner", "learner", unique=True),
    )
    op.create_table(
        "grants",
        _seq(),
        sa.Column("account", sa.BigInteger, nullable=False),
        sa.Column("resource", sa.BigInteger, nullable=False),
        sa.Index("grants_by_identity", "account", "resource", unique=True),
    )
    op.create_table(
        "tickets",
        _seq(),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("account", sa.BigInteger, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Index("tickets_by_digest", "digest", unique=True),
        sa.Index("tickets_by_account", "account"),
        sa.Index("tickets_by_expiry", "expires"),
    )
    op.create_table(
        "api_keys",
        _seq(),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text),
        sa.Column("account", sa.BigInteger),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("revoked", sa.Double),
        sa.Index("api_keys_by_digest", "digest", unique=True),
    )
    op.create_table(
        "audit",
        _seq(),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("account", sa.BigInteger),
        sa.Column("api_key", sa.BigInteger),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text),
        sa.Column("learner", sa.BigInteger),
        sa.Column("details", sa.Text, nullable=False),
        sa.Index("audit_by_learner", "learner"),
    )
