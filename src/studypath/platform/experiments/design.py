"""What an experiment compares, and which learner gets which arm."""

import hashlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any

from studypath.errors import StudypathError

MOST_ARMS, LONGEST_NAME = 5, 100
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Arm:
    name: str
    weight: float = 1.0
    """Learners are shared out in proportion to the weights."""
    model: int | None = None
    """A model version. By default, whichever is in use."""
    diversity: float | None = None
    """From 0 to 1, in place of what a request asks for."""
    popularity: bool = False
    """Rank by popularity alone, as a baseline."""


@dataclass(frozen=True)
class Experiment:
    number: int
    name: str
    arms: list[Arm]
    """The first is the control, with which the others are compared."""
    salt: str
    started: float
    stopped: float | None

    @property
    def shares(self) -> list[float]:
        total = sum(arm.weight for arm in self.arms)
        return [arm.weight / total for arm in self.arms]

    def place_of(self, learner: str) -> int:
        """The learner's arm. It depends on their id and the salt alone, so every server agrees, for ever."""
        draw = int.from_bytes(hashlib.sha256(f"{self.salt}:{learner}".encode()).digest()[:8]) / 2**64
        return bisect_right(list(accumulate(self.shares[:-1])), draw)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_design(name: str, arms: Sequence[Arm]) -> None:
    for given in name, *(arm.name for arm in arms):
        if not given.strip() or len(given) > LONGEST_NAME or not given.isprintable():
            raise StudypathError(
                f"An experiment and each arm need a name of up to {LONGEST_NAME} printable characters."
            )
    if not 2 <= len(arms) <= MOST_ARMS:
        raise StudypathError(f"An experiment needs from 2 to {MOST_ARMS} arms.")
    if len({arm.name for arm in arms}) < len(arms):
        raise StudypathError("Each arm needs a name of its own.")
    total = sum(arm.weight for arm in arms)
    if not all(0 < arm.weight <= 1e9 for arm in arms) or min(arm.weight for arm in arms) < _LEAST_SHARE * total - 1e-9:
        raise StudypathError(f"Each arm needs a weight that gives it at least {_LEAST_SHARE:.0%} of the learners.")
    for arm in arms:
        if arm.diversity is not None and not 0 <= arm.diversity <= 1:
            raise StudypathError(f"diversity must be from 0 to 1, not {arm.diversity!r}.")
