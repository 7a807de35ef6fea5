"""A belief about which resource a learner wants, and about how often their answers are wrong."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studypath.advisor.moves import Trait
from studypath.advisor.traits import LIKELY, Traits
from studypath.data.arrays import Flags, Floats, Ints

_ERROR_RATES = np.array([[0.02], [0.15]])
_RATE_CHANCES = np.array([[0.4], [0.6]])
"""A learner is careful or hasty, and answers that fit no resource together show which."""
_STRAY = 0.01
"""The share of belief that stays with the resources that go against a wish."""
_NARROWER = 0.2
"""A narrower concept meets a wish this well."""
_SPECIFIC, _VAGUENESS = 0.05, 30
"""A first wish tends to be vague: it names one of the commonest concepts of the wanted resource. A resource's weight
falls with this power of how much commoner another of its concepts is, down to the weight of a specific wish."""
_DOUBTED = 0.02
_ALL_KNOWN = 0.02
"""The weight of a resource that teaches nothing but what the learner knows."""


@dataclass(frozen=True, eq=False)
class Belief:
    """Each method gives a new belief. Only a refused offer takes a resource out; all else reweighs."""

    traits: Traits
    logs: Floats
    """Error rates by resources: the logarithm of the joint chance, up to a constant."""
    open: Flags
    """The resources that can still be offered."""

    @staticmethod
    def of(traits: Traits, prior: Floats) -> "Belief":
        return Belief(traits, np.log(_RATE_CHANCES) + np.log(np.where(prior > 0, prior, 1)), prior > 0)

    @cached_property
    def _joint(self) -> Floats:
        # The floor keeps every open resource above the others, and the arithmetic out of subnormal numbers.
        joint = np.exp(np.clip(self.logs - self.logs.max(initial=-1e9, where=self.open), -40, 0)) * self.open
        return joint / (joint.sum() or 1)

    @cached_property
    def chances(self) -> Floats:
        return self._joint.sum(0)

    def error_rates(self, resources: Ints) -> Floats:
        """The learner's expected error rate, were each of these open resources the wanted one."""
        return _ERROR_RATES[:, 0] @ self._joint[:, resources] / self.chances[resources]

    def likeliest(self, count: int) -> Ints:
        """Open resources, the likeliest first."""
        chances, count = self.chances, min(count, int(np.count_nonzero(self.open)))
        best = np.argpartition(-chances, count - 1)[:count]
        return best[np.lexsort((best, -chances[best]))]

    def answered(self, trait: int, yes: bool) -> "Belief":
        holders, chances = self.traits.holders(trait)
        agreement = chances if yes else 1 - chances
        of_holders = _ERROR_RATES + (1 - 2 * _ERROR_RATES) * agreement
        return self._weighed(holders, of_holders, _ERROR_RATES if yes else 1 - _ERROR_RATES)

    def wished(self, trait: int, first: bool = False) -> "Belief":
        """A wish that nothing meets changes nothing."""
        fit, traits = self.fit(trait), self.traits
        if first and trait < len(traits.breadth):
            holders = np.flatnonzero(fit)
            vague = np.minimum(traits.breadth[trait] / traits.broadest[holders], 1) ** _VAGUENESS
            fit[holders] *= np.maximum(vague * (fit[holders] >= LIKELY), _SPECIFIC)
        return self.favouring(fit)

    def avoided(self, trait: int) -> "Belief":
        return self.favouring(1 - self.fit(trait))

    def knowing(self, concepts: Ints) -> "Belief":
        """A resource loses weight with the share of its concepts that the learner knows."""
        taught, teachers = self.traits.taught, self.traits.teachers
        resources, known = np.unique(teachers.columns[teachers.entries(concepts)[1]], return_counts=True)
        return self._weighed(resources, _ALL_KNOWN ** (known / taught.lengths[resources]))

    def doubted(self, resources: Ints) -> "Belief":
        return self._weighed(resources, _DOUBTED)

    def refused(self, resources: Ints) -> "Belief":
        still_open = self.open.copy()
        still_open[resources] = False
        return replace(self, open=still_open)

    def fit(self, trait: int) -> Floats:
        """How well each resource meets a wish, from 0 to 1."""
        fit = np.zeros(len(self.open))
        for share, number in [*((_NARROWER, one) for one in self.traits.narrower(trait)), (1, trait)]:
            holders, chances = self.traits.holders(number)
            fit[holders] = np.maximum(fit[holders], share * chances)
        return fit

    def fit_of(self, trait: Trait) -> Floats:
        """Likewise for any trait: a limit of time has no number, nor has what no resource has."""
        if (limit := trait.limit) is not None:
            return ((self.traits.seconds > 0) & (self.traits.seconds <= limit)).astype(float)
        number = self.traits.number(trait)
        return np.zeros(len(self.open)) if number is None else self.fit(number)

    def favouring(self, fit: Floats) -> "Belief":
        """However few resources fit, they get nearly all of the belief."""
        met = float(self.chances @ fit)
        return replace(self, logs=self.logs + np.log(fit + _STRAY * met)) if met else self

    def _weighed(self, resources: Ints, weights: Floats | float, of_others: Floats | float = 1.0) -> "Belief":
        logs = self.logs + np.log(of_others)
        logs[:, resources] += np.log(weights / of_others)
        return replace(self, logs=logs)
