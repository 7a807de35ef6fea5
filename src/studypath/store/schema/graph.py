"""What builds infer, and teachers' corrections of it."""

import sqlalchemy as sa

from studypath.store.schema import plain  # noqa: F401 - two of its tables get an index here
from studypath.store.schema.base import metadata, seq

sa.Index("links_by_target", *metadata.tables["links"].c["target", "relation"])
sa.Index("concepts_by_revision", metadata.tables["concepts"].c.revision)

sa.Table(
    "edits",
    metadata,
    seq(),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text),
    sa.Column("target", sa.Text),
    sa.Column("name", sa.Text),
)

# A build's `revision` is null until all its rows are written. The last one that has a revision is in use.
sa.Table("graph_builds", metadata, seq(), sa.Column("revision", sa.BigInteger))

# What may bear each case-folded name. Build 0 is for the plain tables, up to the revision of the build in use.
sa.Table(
    "graph_names",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("node", sa.Text, primary_key=True),
    sa.Column("build", sa.BigInteger, primary_key=True, autoincrement=False),
    sqlite_with_rowid=False,
)

# In these two, the bits of `seq` above the lowest 32 are the number of the build.
sa.Table(
    "inferred_concepts",
    metadata,
    seq(),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("aliases", sa.Text, nullable=False),  # JSON
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("description", sa.Text),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Index("inferred_concepts_by_id", "id"),
)

sa.Table(
    "inferred_facts",
    metadata,
    seq(),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("relation", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("evidence", sa.Text, nullable=False),  # JSON
    sa.Index("inferred_facts_by_source", "source", "relation"),
    sa.Index("inferred_facts_by_target", "target", "relation"),
)
