"""False alarms in simulated A/A experiments, for an administrator who looks every day, and power where B is better."""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.report import print_heading, print_table
from studypath.measure.rates import NORMAL_95, Tally, standard_error
from studypath.platform.experiments import Arm, Experiment
from studypath.platform.experiments.impressions import Outcomes
from studypath.platform.experiments.results import compared


class Scenario(NamedTuple):
    learners: int
    days: int
    share_of_b: float = 0.5
    click_rate: float = 0.1
    lift: float = 0.0
    """The share by which B's learners click more."""


SCENARIOS = {
    "300 learners, 28 days": Scenario(300, 28),
    "3,000 learners, 28 days": Scenario(3000, 28),
    "1,000 learners, 28 days, 10% in B, 2% click": Scenario(1000, 28, 0.1, 0.02),
    "500 learners, 120 days": Scenario(500, 120),
    "3,000 learners, 28 days, B clicks 25% more": Scenario(3000, 28, lift=0.25),
}
_LIKENESS = 0.2
"""The correlation between two outcomes of one learner."""
_COLUMNS = {
    "verdict": "Any verdict on any day",
    "mismatch": "Ratio alarm on any day",
    "once": "Ordinary test, last day only",
    "daily": "Ordinary test, daily",
    "naive": "Suggestions as the unit, last day only",
}


def days_of(scenario: Scenario, rng: np.random.Generator) -> Iterator[list[Outcomes]]:
    """Each day's totals so far. Learners differ widely in how often they come, click and finish."""
    count = scenario.learners
    in_b = rng.random(count) < scenario.share_of_b
    visiting = np.minimum(rng.lognormal(np.log(0.12), 1.1, count), 1)
    strength = 1 / _LIKENESS - 1
    clicking = rng.beta(strength * scenario.click_rate, strength * (1 - scenario.click_rate), count)
    clicking, finishing = np.minimum(clicking * (1 + scenario.lift * in_b), 1), rng.beta(1, 1.5, count)
    totals = np.zeros((3, count))
    for _ in range(scenario.days):
        came = np.flatnonzero(rng.random(count) < visiting)
        shown = np.where(totals[0, came] > 0, rng.poisson(4, len(came)), 10)
        clicked = rng.binomial(shown, clicking[came])
        totals[:, came] += shown, clicked, rng.binomial(clicked, finishing[came])
        yield [Outcomes(*totals[:, (totals[0] > 0) & (in_b == flag)]) for flag in (False, True)]


def alarms(scenario: Scenario, runs: int, seed: int = 0) -> dict[str, float]:
    """The share of runs in which each way of looking finds a difference."""
    arms = [Arm("A", 1 - scenario.share_of_b), Arm("B", scenario.share_of_b)]
    experiment, rng, counts = Experiment(1, "simulated", arms, "", 0, None), np.random.default_rng(seed), Counter[str]()
    for _ in range(runs):
        raised = dict.fromkeys(_COLUMNS, False)
        for outcomes in days_of(scenario, rng):
            results = compared(experiment, outcomes)
            b = results.arms[1]
            raised["verdict"] |= bool({b.clicks.verdict, b.completions.verdict} & {"better", "worse"})
            raised["mismatch"] |= results.sample_ratio_mismatch
            if b.clicks.difference:
                tallies = [Tally(arm.clicked, arm.shown) for arm in outcomes]
                gap = abs(b.clicks.difference.value)
                naive_error = sum(one.rate * (1 - one.rate) / one.trials.sum() for one in tallies) ** 0.5
                raised["once"] = gap > NORMAL_95 * standard_error(*tallies)
                raised["naive"] = gap > NORMAL_95 * naive_error
                raised["daily"] |= raised["once"]
        counts.update(name for name, alarm in raised.items() if alarm)
    return {name: counts[name] / runs for name in _COLUMNS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print_heading("A/B experiments", None)
    print_table(
        f"The share of {runs:,} simulated experiments in which a difference is reported.",
        ["Experiment", *_COLUMNS.values()],
        ([name, *(f"{share:.1%}" for share in alarms(one, runs).values())] for name, one in SCENARIOS.items()),
    )


if __name__ == "__main__":
    main()
