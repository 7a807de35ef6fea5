"""What a database holds, and databases as earlier releases left them."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from alembic import command

from studypath.store.database import quoted
from studypath.store.migrate import VERSION_TABLE, alembic_config
from studypath.store.schema import metadata
from studypath.store.sqlite import FILE_NAME, SqliteDatabase

RELEASES = sorted((Path(__file__).parent / "released").glob("*.tar.xz"))


def rows_of(school, but=()):
    """Every table's rows, in no order."""
    with school._store.database.transaction() as connection:
        return {name: Counter(connection.rows(f"SELECT * FROM {name}")) for name in metadata.tables if name not in but}


def database_at(folder, url):
    """Unlike a store, it migrates nothing."""
    if not url:
        return closing(SqliteDatabase(folder))
    from studypath.store.postgres import PostgresDatabase

    return closing(PostgresDatabase(url))


def version_of(folder, url):
    with database_at(folder, url) as database, database.connection() as connection:
        return connection.value(f"SELECT version_num FROM {VERSION_TABLE}")


def unpack_release(archive, home, url=None, version=None):
    """Lays out `workspace` and `answers.json`, and gives the columns and rows of each table that is stored.

    For PostgreSQL or an earlier `version` of the schema, the release's rows go into those tables that it had.
    """
    shutil.unpack_archive(archive, home, filter="data")
    folder, stored = home / "workspace", {}
    with closing(sqlite3.connect(folder / FILE_NAME)) as source:
        for (table,) in source.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            cursor = source.execute(f"SELECT * FROM {table}")
            stored[table] = [column for column, *_ in cursor.description], cursor.fetchall()
    _, [(released,)] = stored.pop(VERSION_TABLE)
    if not (url or version):
        return stored
    (folder / FILE_NAME).unlink()
    with database_at(folder, url) as database:
        _migrate(database, released if version is None else min(version, released))
        with database.transaction(write=True) as connection:
            stored = {table: content for table, content in stored.items() if connection.has_table(table)}
            connection.rows("DELETE FROM head")
            for table, (columns, rows) in stored.items():
                connection.insert(table, columns, rows)
        if version and version > released:
            _migrate(database, version)
    return stored


def assert_holds(school, stored):
    with school._store.database.transaction() as connection:
        for table, (columns, rows) in stored.items():
            assert Counter(connection.rows(f"SELECT {quoted(columns)} FROM {table}")) == Counter(rows), table


def _migrate(database, version):
    with database.connection() as connection:
        engine = sa.create_engine(database.sqlalchemy_url, creator=lambda: connection.driver, poolclass=sa.StaticPool)
        config = alembic_config()
        with engine.begin() as config.attributes["connection"]:
            connection.rows(database.begin_writing)
            command.upgrade(config, version)
