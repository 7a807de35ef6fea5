"""What an experiment has found so far."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from studypath.measure.rates import Interval, Tally, difference, sample_ratio_p
from studypath.platform.experiments.design import Experiment
from studypath.platform.experiments.impressions import Outcomes

FALSE_ALARMS = 0.05
"""The greatest chance that arms which are alike get any verdict: over both rates, all arms and all looks."""
FALSE_MISMATCHES = 0.01

Verdict = Literal["control", "too_early", "unclear", "better", "worse", "untrusted"]


@dataclass(frozen=True)
class Rate:
    count: int
    rate: Interval | None
    """Per suggestion, with a 95% interval. Compare arms by `difference`, not by these."""
    difference: Interval | None
    """From the control. None while there are too few learners."""
    verdict: Verdict


@dataclass(frozen=True)
class ArmResult:
    name: str
    share: float
    """Of the learners, as planned."""
    learners: int
    suggestions: int
    clicks: Rate
    completions: Rate


@dataclass(frozen=True)
class Results:
    experiment: Experiment
    arms: list[ArmResult]
    sample_ratio_p: float
    sample_ratio_mismatch: bool
    """The arms' sizes are too far from the plan to be chance. Some lists are being lost, so no verdict is given."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def compared(experiment: Experiment, outcomes: Sequence[Outcomes]) -> Results:
    ratio_p = sample_ratio_p([len(arm.shown) for arm in outcomes], experiment.shares)
    mismatch, alpha = ratio_p < FALSE_MISMATCHES, FALSE_ALARMS / (2 * (len(outcomes) - 1))
    clicks = _rates([Tally(arm.clicked, arm.shown) for arm in outcomes], alpha, mismatch)
    completions = _rates([Tally(arm.completed, arm.shown) for arm in outcomes], alpha, mismatch)
    arms = [
        ArmResult(arm.name, share, len(own.shown), int(own.shown.sum()), *rates)
        for arm, share, own, *rates in zip(
            experiment.arms, experiment.shares, outcomes, clicks, completions, strict=True
        )
    ]
    return Results(experiment, arms, ratio_p, mismatch)


def _rates(tallies: list[Tally], alpha: float, mismatch: bool) -> list[Rate]:
    rates = []
    for place, tally in enumerate(tallies):
        gap = difference(tallies[0], tally, alpha) if place else None
        verdict = _verdict(gap, mismatch) if place else "control"
        rates.append(Rate(int(tally.successes.sum()), tally.interval() if len(tally.trials) else None, gap, verdict))
    return rates


def _verdict(gap: Interval | None, mismatch: bool) -> Verdict:
    if mismatch:
        return "untrusted"
    if gap is None:
        return "too_early"
    return "better" if gap.low > 0 else "worse" if gap.high < 0 else "unclear"
