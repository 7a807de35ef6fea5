"""Erasing learners from the database, its files and the rest of the workspace."""

from studypath.platform.erasure.erasing import Erasure, erase

__all__ = ["Erasure", "erase"]
