"""The database's tables as they are now, a module for each area. Each change needs a migration, as a test checks.

`seq` numbers a table's rows in order of arrival, and is how other tables refer to them. `revision` is the catalogue
revision that last changed a row. There are no foreign keys, because PostgreSQL checks them row by row during an
ingest; the single writer creates the rows that it refers to first.
"""

import importlib
import pkgutil

from studypath.store.schema.base import metadata

__all__ = ["metadata"]

for _area in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_area.name}")
