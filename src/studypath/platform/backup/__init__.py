"""One file that holds a workspace as it was at one moment."""

from studypath.platform.backup.archive import Backup
from studypath.platform.backup.making import back_up
from studypath.platform.backup.restoring import Restored, restore, verify

__all__ = ["Backup", "Restored", "back_up", "restore", "verify"]
