"""What all tables share."""

import sqlalchemy as sa

metadata = sa.MetaData()


def seq() -> sa.Column[int]:
    # Only the exact type INTEGER makes the key SQLite's row id.
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)
