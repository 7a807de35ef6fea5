"""Who may use the server, and what they did."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# A removed account keeps its row, emptied, so that its number in the audit log never comes to mean someone else.
sa.Table(
    "accounts",
    metadata,
    seq(),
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

# Courses given to a teacher, besides those in which `members` lists them as staff.
sa.Table(
    "grants",
    metadata,
    seq(),
    sa.Column("account", sa.BigInteger, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    sa.Index("grants_by_identity", "account", "resource", unique=True),
)

# Sessions and one-time links.
sa.Table(
    "tickets",
    metadata,
    seq(),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("account", sa.BigInteger, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
    sa.Index("tickets_by_digest", "digest", unique=True),
    sa.Index("tickets_by_account", "account"),
    sa.Index("tickets_by_expiry", "expires"),
)

# A key has a role of its own, or else acts as an account.
sa.Table(
    "api_keys",
    metadata,
    seq(),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text),
    sa.Column("account", sa.BigInteger),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("revoked", sa.Double),
    sa.Index("api_keys_by_digest", "digest", unique=True),
)

sa.Table(
    "audit",
    metadata,
    seq(),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("account", sa.BigInteger),
    sa.Column("api_key", sa.BigInteger),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("subject", sa.Text),
    sa.Column("learner", sa.BigInteger),
    sa.Column("details", sa.Text, nullable=False),  # JSON
    sa.Index("audit_by_learner", "learner"),
)
