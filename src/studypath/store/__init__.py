"""The database and the built models of a workspace."""

from studypath.store.catalogue import Changes
from studypath.store.events import Activity
from studypath.store.merge import Added
from studypath.store.store import Head, Latest, Snapshot, Store
from studypath.store.writer import Writer

__all__ = ["Activity", "Added", "Changes", "Head", "Latest", "Snapshot", "Store", "Writer"]
