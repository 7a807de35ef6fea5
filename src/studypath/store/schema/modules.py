"""The modules that teachers design."""

import sqlalchemy as sa

from studypath.store.schema.base import metadata, seq

sa.Table(
    "modules",
    metadata,
    seq(),
    sa.Column("course", sa.Text, nullable=False),
    sa.Column("place", sa.BigInteger, nullable=False),
    # JSON. Null once the module is removed, so that an open form can never overwrite a later one of that number.
    sa.Column("design", sa.Text),
    sa.Index("modules_by_course", "course", "place"),
)
