"""How well a build foresees the held-out steps of learners whom its ranker was not trained on."""

from dataclasses import dataclass
from typing import Any

from studypath.measure.rates import Interval


@dataclass(frozen=True)
class Figures:
    """Of lists of ten, with 95% intervals. A step whose answer was not even a candidate counts as a miss."""

    hit_rate: Interval
    ndcg: Interval


@dataclass(frozen=True)
class Validation:
    steps: int
    learners: int
    model: Figures
    blend: Figures
    """The same scorers without the ranker."""
    popularity: Figures

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Validation":
        figures = [
            Figures(Interval(**stored[name]["hit_rate"]), Interval(**stored[name]["ndcg"]))
            for name in ("model", "blend", "popularity")
        ]
        return Validation(stored["steps"], stored["learners"], *figures)
