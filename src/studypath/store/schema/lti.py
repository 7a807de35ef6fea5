"""The platforms that launch studypath through LTI, and who and what their launches stand for."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

# Registrations with the same `site` are one installation, and share its people and courses.
sa.Table(
    "lti_platforms",
    metadata,
    seq(),
    sa.Column("site", sa.Text, nullable=False),
    sa.Column("issuer", sa.Text, nullable=False),
    sa.Column("client_id", sa.Text, nullable=False),
    sa.Column("settings", sa.Text, nullable=False),  # JSON
    sa.Index("lti_platforms_by_identity", "issuer", "client_id", unique=True),
)

# `subject` is a digest of the platform's id for the person. Those who have only taught have no `learner`.
sa.Table(
    "lti_identities",
    metadata,
    seq(),
    sa.Column("site", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("account", sa.BigInteger, nullable=False),
    sa.Column("learner", sa.BigInteger),
    sa.Index("lti_identities_by_identity", "site", "subject", unique=True),
    sa.Index("lti_identities_by_learner", "learner", unique=True),
)

sa.Table(
    "lti_contexts",
    metadata,
    seq(),
    sa.Column("site", sa.Text, nullable=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("course", sa.Text),
    sa.Index("lti_contexts_by_identity", "site", "id", unique=True),
    sa.Index("lti_contexts_by_course", "course"),
)

sa.Table(
    "lti_sessions",
    metadata,
    seq(),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("platform", sa.BigInteger, nullable=False),
    sa.Column("account", sa.BigInteger),
    sa.Column("learner", sa.BigInteger),
    sa.Column("details", sa.Text, nullable=False),  # JSON
    sa.Column("expires", sa.Double, nullable=False),
    sa.Index("lti_sessions_by_digest", "digest", unique=True),
    sa.Index("lti_sessions_by_expiry", "expires"),
)

# Nonces that have been used, and links for dynamic registration that have not.
sa.Table(
    "lti_tickets",
    metadata,
    seq(),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("invitation", sa.Text),  # JSON
    sa.Column("expires", sa.Double, nullable=False),
    sa.Index("lti_tickets_by_digest", "digest", unique=True),
    sa.Index("lti_tickets_by_expiry", "expires"),
)

sa.Table("lti_keys", metadata, seq(), sa.Column("private_key", sa.Text, nullable=False))
