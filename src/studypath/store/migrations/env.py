"""Alembic's entry point. `migrate.upgrade` supplies a connection that already holds the write lock."""

from alembic import context

from studypath.store.migrate import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
