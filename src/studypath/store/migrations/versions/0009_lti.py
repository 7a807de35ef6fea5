"""Platforms, identities, courses, sessions and keys for LTI."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "lti_platforms",
        _seq(),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("client_id", sa.Text, nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Index("lti_platforms_by_identity", "issuer", "client_id", unique=True),
    )
    op.create_table(
        "lti_identities",
        _seq(),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("account", sa.BigInteger, nullable=False),
        sa.Column("learner", sa.BigInteger),
        sa.Index("lti_identities_by_identity", "site", "subject", unique=True),
        sa.Index("lti_identities_by_learner", "learner", unique=True),
    )
    op.create_table(
        "lti_contexts",
        _seq(),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("course", sa.Text),
        sa.Index("lti_contexts_by_identity", "site", "id", unique=True),
        sa.Index("lti_contexts_by_course", "course"),
    )
    op.create_table(
        "lti_sessions",
        _seq(),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("platform", sa.BigInteger, nullable=False),
        sa.Column("account", sa.BigInteger),
        sa.Column("learner", sa.BigInteger),
        sa.Column("details", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Index("lti_sessions_by_digest", "digest", unique=True),
        sa.Index("lti_sessions_by_expiry", "expires"),
    )
    op.create_table(
        "lti_tickets",
        _seq(),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("invitation", sa.Text),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Index("lti_tickets_by_digest", "digest", unique=True),
        sa.Index("lti_tickets_by_expiry", "expires"),
    )
    op.create_table("lti_keys", _seq(), sa.Column("private_key", sa.Text, nullable=False))
