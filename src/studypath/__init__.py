"""studypath tells a learner what to learn next, and why."""

from typing import TYPE_CHECKING, Any

from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.workspace import Workspace

__all__ = ["StudypathError", "Workspace"]


def __getattr__(name: str) -> Any:
    # The engine loads on first use, so that `studypath --help` does not wait for it.
    if name == "Workspace":
        from studypath.workspace import Workspace

        return Workspace
    raise AttributeError(f"module 'studypath' has no attribute {name!r}")
