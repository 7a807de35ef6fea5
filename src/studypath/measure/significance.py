"""Whether two models really differ: paired tests over learners, corrected for making several at once."""

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass
from typing import TypeVar

import numpy as np

from studypath.data.arrays import Floats
from studypath.measure.intervals import Bootstrap, Estimate

LEVEL = 0.05

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Difference(Estimate):
    p_value: float = 1.0
    """Two-sided, and corrected for the comparisons that were made with it. The interval is not corrected."""

    @property
    def standing(self) -> str:
        if self.value is None or self.p_value >= LEVEL:
            return "undecided"
        return "ahead" if self.value > 0 else "behind"


def compared(differences: Mapping[_Key, Floats], bootstrap: Bootstrap) -> dict[_Key, Difference]:
    """Each array holds one comparison's difference for every learner."""
    corrected = holm(np.array([paired_p_value(values) for values in differences.values()]))
    return {
        key: Difference(**asdict(bootstrap.mean(values)), p_value=p_value)
        for (key, values), p_value in zip(differences.items(), corrected.tolist(), strict=True)
    }


def paired_p_value(differences: Floats) -> float:
    """Student's t-test of a mean of zero. Learners whose difference is NaN are left out."""
    from scipy.special import stdtr

    known = differences[~np.isnan(differences)]
    if len(known) < 2 or not known.any():
        return 1.0
    error = known.std(ddof=1) / len(known) ** 0.5
    return float(2 * stdtr(len(known) - 1, -abs(known.mean()) / error)) if error else 0.0


def holm(p_values: Floats) -> Floats:
    """Holm's correction, which bounds the chance of any false finding among all the tests."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
