"""What joins the exports of learning platforms to each other, and to their earlier selves."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "resource_aliases",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("resource", sa.BigInteger, nullable=False),
    # The resource that the id stood for at first. The fingerprints of events under this id go on using it.
    sa.Column("original", sa.BigInteger, nullable=False),
    sa.Index("resource_aliases_by_id", "id", unique=True),
)

# Besides `learners`, the only place that holds learners' ids.
sa.Table(
    "learner_aliases",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("learner", sa.BigInteger, nullable=False),
    sa.Index("learner_aliases_by_id", "id", unique=True),
    sa.Index("learner_aliases_by_learner", "learner"),
)

# What a course's export last said of each resource, to tell a change at the source from a teacher's edit.
sa.Table(
    "exported",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("course", sa.Text, nullable=False),
    sa.Column("given", sa.Text, nullable=False),  # JSON
    sa.Index("exported_by_id", "id", unique=True),
    sa.Index("exported_by_course", "course"),
)
