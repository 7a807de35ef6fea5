"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of the whole job that is finished, from 0 to 1."""


def silent(stage: str, done: float) -> None:
    """The progress callback of callers that want none."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a sub-job that spans `start` to `end` of the whole."""
    return lambda stage, done: progress(stage, start + done * (end - start))
