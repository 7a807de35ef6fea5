"""Brings a database to the schema of this release."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from studypath.errors import StudypathError
from studypath.store.database import Connection, Database

if TYPE_CHECKING:
    from alembic.config import Config

LATEST_VERSION = "0014"
"""The last migration. It is stated here so that opening a current database need not import Alembic."""

VERSION_TABLE = "studypath_version"


def ensure_current(database: Database) -> None:
    with database.connection() as connection:
        if _is_current(database, connection):
            return
    upgrade(database)


def upgrade(database: Database) -> None:
    """Apply the missing migrations in one transaction, under the write lock."""
    import sqlalchemy as sa
    from alembic import command

    with database.connection() as connection:
        engine = sa.create_engine(database.sqlalchemy_url, creator=lambda: connection.driver, poolclass=sa.StaticPool)
        config = alembic_config()
        try:
            with engine.begin() as config.attributes["connection"]:
                connection.rows(database.begin_writing)
                # Another process may have migrated while this one waited for the lock.
                if not _is_current(database, connection):
                    command.upgrade(config, "head")
        except sa.exc.DBAPIError as error:
            raise error.orig or error from None


def alembic_config() -> Config:
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _is_current(database: Database, connection: Connection) -> bool:
    if not connection.has_table(VERSION_TABLE):
        return False
    version: str = connection.value(f"SELECT coalesce(max(version_num), '') FROM {VERSION_TABLE}")
    if version > LATEST_VERSION:
        raise StudypathError(
            f"The database {database.name} was written by a newer release of studypath (format {version}; "
            f"this release reads up to {LATEST_VERSION}). Upgrade with: pip install --upgrade studypath"
        )
    return version == LATEST_VERSION
