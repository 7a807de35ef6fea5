"""Reading a class, or the graph around a node or a name, and writing a build's findings in several transactions."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_index("links_by_target", "links", ["target", "relation"])
    op.create_index("members_by_resource", "members", ["resource"])
    op.create_index("concepts_by_revision", "concepts", ["revision"])
    op.create_index("inferred_concepts_by_id", "inferred_concepts", ["id"])
    for end in ("source", "target"):
        op.create_index(f"inferred_facts_by_{end}", "inferred_facts", [end, "relation"])
    op.create_table(
        "graph_builds",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("revision", sa.BigInteger),
    )
    op.create_table(
        "graph_names",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("node", sa.Text, primary_key=True),
        sa.Column("build", sa.BigInteger, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
