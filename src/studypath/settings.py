"""What the environment says where the caller does not."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def workspace_folder(given: PathLike | None, default: str = "studypath-data") -> Path:
    return Path(given or os.environ.get("STUDYPATH_WORKSPACE") or default).expanduser()


def database_url(given: str | None) -> str | None:
    """None stands for SQLite in the workspace, which an empty string asks for whatever the environment says."""
    return (os.environ.get("STUDYPATH_DATABASE") if given is None else given) or None


def scheduler_address(given: str | None) -> str | None:
    """None stands for this machine alone, which an empty string asks for whatever the environment says."""
    return (os.environ.get("STUDYPATH_SCHEDULER", "") if given is None else given).strip() or None


def polish_key(given: str | None) -> str | None:
    """For the server that polishes reasons. It has no option, since a command line is seen by other users."""
    return (given or os.environ.get("STUDYPATH_POLISH_KEY") or "").strip() or None
